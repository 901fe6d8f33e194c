function done(run, latency)
  local e = run.errors
  print(string.format("requests=%d micros=%d refused=%d failed=%d p99=%d",
    run.requests, run.duration, e.status, e.connect + e.read + e.write + e.timeout, latency:percentile(99)))
end
