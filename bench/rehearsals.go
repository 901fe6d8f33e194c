package main

import (
	"fmt"
	"strings"
	"time"
)

// benchRehearsals simulates 100,000 visitors at 500 windows.
// But for the time that each takes, its figures are the same on any machine.
func benchRehearsals(r *benchmark) {
	fmt.Print("\n| Crowd | Line clears | Windows in use, % | Passed by a junior | " +
		"Violations | Ranges that held, % | Takes, s |\n" +
		"|---|--:|--:|--:|--:|--:|--:|\n")
	var slowest, violations, tooWide float64
	leastUse, leastHeld := 100.0, 100.0
	for _, crowd := range []struct{ name, flags string }{
		{"Faithful", ""},
		{"Half leave", "--leave 0.5"},
		{"15% sleep, 15% hide", "--sleep 0.15 --hide 0.15"},
		{"90% ghosts", "--ghost 0.9"},
	} {
		began := time.Now()
		args := strings.Fields("rehearse --visitors 100000 --windows 500 --report= " + crowd.flags)
		text := output(r.command(serverCore, r.binary, args...))
		seconds := time.Since(began).Seconds()
		text = strings.ReplaceAll(text, ",", "")
		_, clears, _ := strings.Cut(text, "after ")
		clears, _, _ = strings.Cut(clears, "\n")
		use, held := number(text, `Windows in use\s+([\d.]+)%`), number(text, `Wait estimates\s+([\d.]+)%`)
		violated := number(text, `Order violations\s+(\d+)`)
		passed := number(text, `of (\d+) times`)
		fmt.Printf("| %s | %s | %.1f | %.0f | %.0f | %.1f | %.1f |\n",
			crowd.name, clears, use, passed, violated, held, seconds)
		slowest, leastUse, leastHeld = max(slowest, seconds), min(leastUse, use), min(leastHeld, held)
		violations, tooWide = violations+violated, tooWide+number(text, `(\d+) were wider`)
	}
	r.atMost("Slowest rehearsal of 100,000, s", slowest, 30)
	r.atLeast("Windows in use in the worst rehearsal, %", leastUse, 98)
	r.atMost("Order violations in all rehearsals", violations, 0)
	r.atLeast("Wait ranges that held in the worst rehearsal, %", leastHeld, 90)
	r.atMost("Wait ranges wider than half their midpoint", tooWide, 0)
}
