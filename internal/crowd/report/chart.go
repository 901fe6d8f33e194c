package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stanchion/stanchion/internal/crowd"
)

// The plot's size, as report.html has it.
const plotWidth, plotHeight = 400, 160

type chart struct {
	Title, TimeUnit string
	Line            string // SVG points.
	Across, Up      []tick
}

type tick struct {
	At    float64
	Label string
}

func (r Report) chart(title string, value func(crowd.Point) float64) chart {
	unit, name := unitFor(r.Took)
	highest := 1.0
	for _, p := range r.Points {
		highest = max(highest, value(p))
	}
	c := chart{Title: title, TimeUnit: name}
	var right, top float64
	c.Across, right = axis(max(1, float64(r.Took)/float64(unit)), plotWidth)
	c.Up, top = axis(highest, -plotHeight)
	var line strings.Builder
	for _, p := range r.Points {
		fmt.Fprintf(&line, "%.1f,%.1f ", float64(p.At)/float64(unit)/right*plotWidth, -value(p)/top*plotHeight)
	}
	c.Line = line.String()
	return c
}

// axis returns round ticks from zero to end, which is at least highest.
func axis(highest, length float64) (ticks []tick, end float64) {
	step := math.Pow(10, math.Floor(math.Log10(max(1, highest/6))))
	for _, factor := range []float64{2, 2.5, 2} {
		if highest/step > 6 {
			step *= factor
		}
	}
	steps := math.Ceil(highest / step)
	for i := range int(steps) + 1 {
		ticks = append(ticks, tick{math.Round(float64(i) / steps * length), english.Sprintf("%.0f", float64(i)*step)})
	}
	return ticks, steps * step
}

func unitFor(longest time.Duration) (time.Duration, string) {
	switch {
	case longest > 4*time.Hour:
		return time.Hour, "hours"
	case longest > 4*time.Minute:
		return time.Minute, "minutes"
	}
	return time.Second, "seconds"
}
