package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/valyala/fasthttp"
)

// buyers order one seat each, on each of the rides in turn. Unlike wrk, they stop at a count and read every answer.
type buyers struct {
	*benchmark
	rides       []string
	connections int
	served      int
}

// allBuy is buy for when there are seats for everyone.
func (b *buyers) allBuy(s *server, count int) sample {
	turn, seats := b.buy(s, count)
	if len(seats) != count {
		failf("only %d of %d buyers got a seat", len(seats), count)
	}
	return turn
}

// buy returns once count more buyers know their result, with the car and seat of each who got one.
func (b *buyers) buy(s *server, count int) (turn sample, seats []string) {
	b.pinSelf(loadCore)
	defer b.pinSelf(bothCores)
	address := strings.TrimPrefix(s.url, "http://")
	client := &fasthttp.HostClient{Addr: address, MaxConns: b.connections, ReadTimeout: startLimit}
	defer client.CloseIdleConnections()
	seats = make([]string, count)
	waits, faults := make([]time.Duration, count), make([]error, b.connections)
	var next atomic.Int64
	var crowd sync.WaitGroup
	began, before := time.Now(), s.cpu()
	for c := range b.connections {
		crowd.Go(func() {
			take := func() int { return int(next.Add(1)) - 1 }
			for i := take(); i < count && faults[c] == nil && b.ctx.Err() == nil; i = take() {
				asked := time.Now()
				seats[i], faults[c] = b.order(client, b.served+i)
				waits[i] = time.Since(asked)
			}
		})
	}
	crowd.Wait()
	took, used := time.Since(began), s.cpu()-before
	check(cmp.Or(append(faults, b.ctx.Err())...))
	b.served += count
	slices.Sort(waits)
	n := float64(count)
	p99 := waits[count*99/100].Seconds() * 1000
	turn = sample{requests: n, rate: n / took.Seconds(), cpu: float64(used.Microseconds()) / n, p99: p99}
	return turn, slices.DeleteFunc(seats, func(seat string) bool { return seat == "" })
}

// order returns buyer n's seat once it is durable, or nothing if the train is sold out. A queued order is sent again.
func (b *buyers) order(client *fasthttp.HostClient, n int) (seat string, err error) {
	request, answer := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(answer)
	request.SetRequestURI("http://bench/api/orders")
	request.Header.SetMethod(http.MethodPost)
	request.Header.SetContentType("application/json")
	request.Header.Set("Idempotency-Key", uuid.NewString())
	const form = `{"rides":["%s"],"passengers":[{"name":"Li Wei","document":"E%08d","class":"second"}]}`
	fmt.Fprintf(request.BodyWriter(), form, b.rides[n%len(b.rides)], n)
	for {
		if err := client.Do(request, answer); err != nil {
			return "", err
		}
		_, seats, seated := bytes.Cut(answer.Body(), []byte(`"seats":[{`))
		switch status := answer.StatusCode(); {
		case status == http.StatusCreated && seated:
			return string(seats), nil
		case status == http.StatusConflict && bytes.Contains(answer.Body(), []byte(`"sold_out"`)):
			return "", nil
		case status != http.StatusAccepted:
			return "", fmt.Errorf("an order got %d %s", status, answer.Body())
		}
	}
}

func (r *benchmark) pinSelf(cores string) { r.pin(os.Getpid(), cores) }

// pin moves a running process, and the children that it starts from now on.
func (r *benchmark) pin(pid int, cores string) {
	output(r.command(cores, "taskset", "--all-tasks", "--pid", "--cpu-list", cores, fmt.Sprint(pid)))
}
