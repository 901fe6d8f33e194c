package main

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"sync"
)

const (
	// comparedPlaces wait in each line. They join over HTTP, which every release understands.
	comparedPlaces = 300_000
	joiners        = 100
)

// benchAgainst gives this binary and another the same polls, joins and forwarding, turn about.
func benchAgainst(r *benchmark) {
	ours, theirs := r.comparedLoads("this", r.binary), r.comparedLoads("other", r.against)
	for i, what := range []string{"Polls", "Durable joins", "Forwarding"} {
		ours[i].turn() // Neither is measured cold.
		theirs[i].turn()
		got := r.compare(ours[i], theirs[i])
		r.faster(what+" against the other binary", got[0], got[1], 1)
	}
}

// comparedLoads starts a gateway of one binary for each of polls, joins and forwarding.
func (r *benchmark) comparedLoads(name, binary string) []contender {
	gateway := func(purpose string, flags ...string) *server {
		return r.serve(binary, serverCore, "gateway", name+"-"+purpose, flags...)
	}
	polled, joined := gateway("polls", lineFlags...), gateway("joins", lineFlags...)
	proxy := gateway("forwarding", "--origin", r.nginxReturning(loadCore).url, "--windows", "1000")
	return []contender{
		r.driven("Poll, "+name+" binary", r.replay(pollRequest, joinMany(polled, comparedPlaces)...), polled),
		r.driven("Durable join, "+name+" binary", r.joins(), joined),
		r.driven("Forwarding, "+name+" binary", r.replay(siteRequest, admitMany(proxy, 1000)...), proxy),
	}
}

// joinMany takes the only window and then places in line, and returns their tickets, shuffled.
func joinMany(gateway *server, places int) []string {
	admit(gateway)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: joiners}}
	defer client.CloseIdleConnections()
	tickets, faults := make([]string, places), make([]error, joiners)
	var group sync.WaitGroup
	for joiner := range joiners {
		group.Go(func() {
			for i := joiner; i < places && faults[joiner] == nil; i += joiners {
				tickets[i], faults[joiner] = join(client, gateway)
			}
		})
	}
	group.Wait()
	for _, fault := range faults {
		check(fault)
	}
	rand.Shuffle(places, func(i, j int) { tickets[i], tickets[j] = tickets[j], tickets[i] })
	return tickets
}

// join returns the ticket. That of a refused join is empty, which stops the run at its first poll.
func join(client *http.Client, gateway *server) (string, error) {
	answer, err := client.Post(gateway.url+"/_stanchion/rooms/main/join", "", nil)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	var status struct{ Ticket string }
	err = json.NewDecoder(answer.Body).Decode(&status)
	return status.Ticket, err
}
