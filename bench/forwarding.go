package main

// benchForwarding has the origin share the load's core, so that each proxy has a core to itself.
func benchForwarding(r *rig) {
	origin := r.nginxReturning(loadCore)
	gateway := r.stanchion(serverCore, "gateway", "data", "--origin", origin.url, "--windows", "1000")
	sessions := make([]string, 1000)
	for i := range sessions {
		sessions[i] = admit(gateway)
	}
	requests := r.replay(siteRequest, sessions...)
	got := r.compare(r.driven("Stanchion, 1,000 sessions", requests, gateway), r.driven("nginx as a proxy", requests, r.nginxProxying(origin)))
	r.faster("Forwarding against nginx", got[0], got[1], 0.85)
}
