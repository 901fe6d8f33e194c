package booking_test

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

// The simulated year's backend is a process of its own, so that it can be killed and its heap is its own.
// That process is this test binary, started with yearNodeVariable.
const yearNodeVariable = "STANCHION_TEST_YEAR_NODE"

type yearNode struct {
	Config booking.Config
	// Controls is the address of what only a test can do: move the clock, read the heap and plant faults.
	Controls string
	Now      time.Time
}

// usage is what a backend needs now, and what its start took.
type usage struct {
	HeapBytes, StartAllocations uint64
	StartCPU                    time.Duration
}

func TestMain(m *testing.M) {
	if text := os.Getenv(yearNodeVariable); text != "" {
		var node yearNode
		must(0, json.Unmarshal([]byte(text), &node))
		must(0, node.serve())
	}
	os.Exit(m.Run())
}

func (n yearNode) serve() error {
	sqlite.MustRegisterScalarFunction("crash", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		must(0, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	})
	var seconds atomic.Int64
	seconds.Store(n.Now.Unix())
	n.Config.SetClock(func() time.Time { return time.Unix(seconds.Load(), 0) })
	n.Config.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

	before, cpu := memoryStats().Mallocs, cpuTime()
	backend := must(booking.Start(context.Background(), n.Config))
	used := usage{StartCPU: cpuTime() - cpu, StartAllocations: memoryStats().Mallocs - before}
	go func() { panic(<-backend.Failed()) }()

	var leaked [][]byte
	mux := http.NewServeMux()
	mux.HandleFunc("POST /clock/{seconds}", func(_ http.ResponseWriter, r *http.Request) {
		seconds.Store(must(strconv.ParseInt(r.PathValue("seconds"), 10, 64)))
	})
	mux.HandleFunc("POST /reload", func(_ http.ResponseWriter, r *http.Request) {
		must(0, backend.Reload(r.Context()))
	})
	mux.HandleFunc("POST /crash-in/{table}", func(_ http.ResponseWriter, r *http.Request) {
		const trigger = `CREATE TEMP TRIGGER crash_%[1]s AFTER %[1]s ON %[2]s BEGIN SELECT crash(); END;`
		table := r.PathValue("table")
		must(backend.Database().Exec(fmt.Sprintf(trigger, "INSERT", table) + fmt.Sprintf(trigger, "UPDATE", table)))
	})
	mux.HandleFunc("POST /leak", func(http.ResponseWriter, *http.Request) {
		leaked = append(leaked, make([]byte, memoryStats().HeapAlloc))
	})
	mux.HandleFunc("GET /usage", func(w http.ResponseWriter, _ *http.Request) {
		runtime.GC()
		runtime.GC() // The second empties the pools.
		used.HeapBytes = memoryStats().HeapAlloc
		must(0, json.NewEncoder(w).Encode(used))
	})
	return http.ListenAndServe(n.Controls, mux)
}

func memoryStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func (y *year) start() {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), yearNodeVariable+"="+string(must(json.Marshal(y.node))),
		"STANCHION_ADMIN_TOKEN="+testSecret, "STANCHION_DATA_KEY="+testSecret,
		"STANCHION_STRIPE_KEY="+stripetest.Key, "STANCHION_STRIPE_WEBHOOK_SECRET="+stripetest.WebhookSecret)
	y.process = testenv.Start(y.t, cmd)
	y.process.AwaitListening(y.node.Controls)
}

// control makes one attempt, since the backend may die of it.
func (y *year) control(path string) error {
	response, err := y.client.Post("http://"+y.node.Controls+path, "", nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// setClock takes a time of the present day, on the railway's own clocks.
func (y *year) setClock(hour, minute, second int) error {
	y.node.Now = time.Date(y.today.Year(), y.today.Month(), y.today.Day(), hour, minute, second, 0, y.today.Location())
	return y.control(fmt.Sprint("/clock/", y.node.Now.Unix()))
}

func (y *year) usage() (used usage) {
	y.call(&used, y.node.Controls, "GET /usage", nil)
	return used
}

// crashWhileWriting kills the backend in the statement with which the night's archiving first changes a table.
func (y *year) crashWhileWriting(table string) {
	y.count("crashes while writing " + table)
	if y.node.Config.Postgres == "" {
		_, _ = y.control("/crash-in/"+table), y.setClock(6, 0, 0)
		equal(y.t, "the exit code", y.process.Wait(), -1)
		return
	}
	db := must(database.Open(y.t.Context(), database.Config{Postgres: y.node.Config.Postgres}))
	defer db.Close()
	lock := must(db.BeginTx(y.t.Context(), nil))
	defer func() { must(0, lock.Rollback()) }()
	must(lock.Exec(`LOCK TABLE ` + table + ` IN SHARE MODE`))
	must(0, y.setClock(6, 0, 0))
	y.process.Await("a write to "+table, func() (waits bool) {
		const query = `SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND mode = 'RowExclusiveLock'`
		must(0, lock.QueryRow(query).Scan(&waits))
		return waits
	})
	y.process.Kill()
}
