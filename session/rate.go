package session

import "math"

const (
	minuteMillis = 60_000
	burstMillis  = 4000
)

// Rate limits admissions a minute. Unused rate accumulates for four seconds, and to at least one admission.
// It counts in integers, so every replay agrees. Its zero value is full.
type Rate struct {
	Credit int64 // In 60,000ths of an admission, as of At.
	At     int64
}

// Left returns how many admissions perMinute allows now. Zero perMinute is no limit.
func (r Rate) Left(perMinute int, now int64) int {
	if perMinute == 0 {
		return math.MaxInt32
	}
	return int(r.credit(perMinute, now) / minuteMillis)
}

// Spend takes admissions that Left has allowed. Spend none before perMinute changes.
func (r *Rate) Spend(admissions, perMinute int, now int64) {
	if perMinute != 0 {
		r.Credit, r.At = r.credit(perMinute, now)-int64(admissions)*minuteMillis, now
	}
}

func (r Rate) credit(perMinute int, now int64) int64 {
	rate := int64(perMinute)
	return min(r.Credit+rate*min(max(now-r.At, 0), minuteMillis), max(rate*burstMillis, minuteMillis))
}
