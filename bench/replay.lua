-- Sends the lines of a file in turn, from a random one on, each between two fixed texts. All are built before the clock starts.
local requests, at = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    requests[#requests + 1] = args[2] .. line .. args[3]
  end
  at = math.random(#requests)
  collectgarbage()
end

function request()
  at = at % #requests + 1
  return requests[at]
end
