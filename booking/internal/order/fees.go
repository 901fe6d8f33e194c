package order

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fees is a scale of refund fees, longest notice first. The empty scale charges nothing.
type Fees []feeStep

type feeStep struct {
	notice  time.Duration
	percent int64
}

// ParseFees reads a scale such as "48h=5%,0h=20%", with its steps in any order.
func ParseFees(text string) (Fees, error) {
	var fees Fees
	for step := range strings.SplitSeq(text, ",") {
		left, right, _ := strings.Cut(strings.Join(strings.Fields(step), ""), "=")
		notice, noticeErr := time.ParseDuration(left)
		percent, percentErr := strconv.ParseInt(strings.TrimSuffix(right, "%"), 10, 64)
		if noticeErr != nil || percentErr != nil || notice < 0 || percent < 0 || percent > 100 {
			return nil, fmt.Errorf("%q is not hours before departure and a whole percentage, such as 48h=5%%", step)
		}
		if slices.ContainsFunc(fees, func(s feeStep) bool { return s.notice == notice }) {
			return nil, fmt.Errorf("%s has two fees: keep one", left)
		}
		fees = append(fees, feeStep{notice, percent})
	}
	slices.SortFunc(fees, func(a, b feeStep) int { return cmp.Compare(b.notice, a.notice) })
	if fees[len(fees)-1].notice != 0 {
		return nil, fmt.Errorf("%q has no fee for the last hours: add a step such as 0h=20%%", text)
	}
	return fees, nil
}

// on rounds down, in the passenger's favour.
func (fees Fees) on(price int64, notice time.Duration) int64 {
	for _, step := range fees {
		if notice >= step.notice {
			return price * step.percent / 100
		}
	}
	return 0
}
