package shed

import "time"

const (
	// An excess is beyond chance once it is this many standard deviations of a load that just fits.
	significance = 3.5

	// An overload ends once there has been this much time to spare, and time for this many runs.
	// With less, a lull that comes by chance would end it.
	spareTime, spareRuns = 250 * time.Millisecond, 20
)

// overload tells sustained overload from a burst. It keeps the backlog that a line would have if
// no task were refused or expired. So refusing neither ends an overload nor prolongs it.
type overload struct {
	excess, peak float64       // that backlog, in runs, and the most that it has been
	offered      float64       // the runs that have come since it was last empty
	since, at    time.Duration // when that was, and when it was last brought up to date
	sustained    bool
}

// note adds the runs that have come since the last call, to a line that starts one in each interval.
// If the line was empty meanwhile, it has kept up so far, whatever the interval suggests.
func (o *overload) note(now time.Duration, runs, interval float64, wasEmpty bool) {
	if interval > 0 {
		o.excess += runs - float64(now-o.at)/interval
	}
	switch {
	case interval <= 0 || o.excess <= 0 || wasEmpty && !o.sustained:
		*o = overload{since: now, at: now}
		return
	case o.sustained:
		o.excess = min(o.excess, max(float64(spareTime)/interval, spareRuns))
	}
	o.offered += runs
	o.peak, o.at = max(o.peak, o.excess), now
}

// holds reports whether there is a sustained overload. One begins when the excess is beyond chance, is more than
// can be served in the time that a newcomer has, and is still growing a quarter of that time after it began.
func (o *overload) holds(allowed, interval, variation float64) bool {
	variance := o.offered * (1 + variation*variation) // of the arrivals, and of the runs
	isBeyondChance := o.excess*o.excess > significance*significance*variance
	isGrowing := o.excess == o.peak && float64(o.at-o.since) > allowed/4
	if isBeyondChance && isGrowing && o.excess*interval > allowed {
		o.sustained = true
	}
	return o.sustained
}
