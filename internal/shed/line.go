package shed

import "time"

// Line is something that a task waits its turn for: the pool's workers, or its key's share of them.
// It counts runs of the handler, of which a batch is one.
type Line struct {
	// Least is how many runs would certainly start first, and Likely how many may.
	Least, Likely int

	// Places is how many runs go on at once. It is 0 if there is no such line.
	Places int

	// Rate is the most starts a second, or 0 for any number, and Burst how many can be saved up.
	Rate  float64
	Burst int
}

// interval is the time from one start to the next while the line is busy.
func (l *Line) interval(run float64) float64 { return max(run/float64(l.Places), l.tokenTime()) }

func (l *Line) tokenTime() float64 {
	if l.Rate == 0 {
		return 0
	}
	return float64(time.Second) / l.Rate
}

// leastTime is the least time from one start to the nth after it, if no run takes less than the one given.
func (l *Line) leastTime(n int, run float64) float64 {
	return max(float64(n/l.Places)*run, float64(n+1-l.Burst)*l.tokenTime())
}

// safeWait is the expected wait with a margin, which is wider the more the runs vary.
func (l *Line) safeWait(p Pace) float64 {
	const leastMargin = 0.1 // for what a pool spends between runs
	return float64(l.Likely+1) * l.interval(p.mean) * (1 + leastMargin + p.variation)
}
