package flow

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// This file is the rules of flow control with no concurrency and no care for speed.
// Times are counted from the making of the pool.

const never = time.Duration(math.MaxInt64)

// plan is what a task will do.
type plan struct {
	id, key, rank int
	takes         time.Duration
	failures      int           // of its first attempts
	pause         time.Duration // after each of those
}

// job is a task in the model.
type job struct {
	plan
	place    int // its id, or that of the task that it has replaced
	attempts int
	since    time.Duration // its arrival or, for a retry, when that is due
}

func (j *job) isRetry() bool { return j.attempts > 0 }

// start is one call of the handler.
type start struct {
	at  time.Duration
	ids []int
}

type call struct {
	jobs   []*job
	endsAt time.Duration
}

// limit is a rate, as the nanoseconds that one token takes. A period of 0 is no limit.
type limit struct{ period, burst float64 }

func limitOf(perSecond float64, burst int) limit {
	if perSecond == 0 {
		return limit{}
	}
	return limit{math.Round(1e9 / perSecond), float64(burst)}
}

// fullAt is a token bucket, as the time at which it will be full.
type fullAt float64

func (f fullAt) nextToken(l limit) time.Duration {
	return time.Duration(math.Ceil(float64(f) - (l.burst-1)*l.period))
}

func (f fullAt) spend(l limit, now time.Duration) fullAt {
	return max(f, fullAt(now)) + fullAt(l.period)
}

func (f fullAt) change(from, to limit, now time.Duration) fullAt {
	if from == to {
		return f
	}
	if from.period == 0 || to.period == 0 {
		return 0
	}
	tokens := from.burst - max(float64(f)-float64(now), 0)/from.period
	return fullAt(float64(now) + max(to.burst-tokens, 0)*to.period)
}

type model struct {
	harness.Traits
	config         harness.Config
	now            time.Duration
	paused, closed bool

	queue     []*job // each key's in order
	turns     []int  // the keys that have a task ready
	calls     []call
	tokens    fullAt
	keyTokens [keys]fullAt

	starts []start
}

func (m *model) rate() limit    { return limitOf(m.config.Rate, m.config.Burst) }
func (m *model) keyRate() limit { return limitOf(m.config.PerKeyRate, m.config.PerKeyBurst) }

func where(jobs []*job, keep func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !keep(j) })
}

func (m *model) queuedFor(k int) []*job {
	return where(m.queue, func(j *job) bool { return j.key == k })
}

func (m *model) remove(j *job) { m.queue = where(m.queue, func(other *job) bool { return other != j }) }

func (m *model) active() (jobs []*job) {
	for _, c := range m.calls {
		jobs = append(jobs, c.jobs...)
	}
	return jobs
}

// readyAt returns when a key will let its first task start, if nothing else happens.
func (m *model) readyAt(k int) time.Duration {
	queued := m.queuedFor(k)
	if len(queued) == 0 || len(where(m.active(), func(j *job) bool { return j.key == k })) >= m.config.PerKey {
		return never
	}
	at := m.keyTokens[k].nextToken(m.keyRate())
	if queued[0].isRetry() {
		at = max(at, queued[0].since)
	}
	return at
}

// review gives a key a turn if it has become ready, and takes it away if it no longer is.
func (m *model) review(k int) {
	switch i := slices.Index(m.turns, k); {
	case !m.Has(key):
	case m.readyAt(k) > m.now:
		m.turns = slices.DeleteFunc(m.turns, func(other int) bool { return other == k })
	case i >= 0:
	case m.Has(batch) && m.queuedFor(k)[0].isRetry():
		m.turns = slices.Insert(m.turns, 0, k)
	default:
		m.turns = append(m.turns, k)
	}
}

// inLine returns the tasks that nothing but the pool's rate and workers, and the filling of a batch, holds back.
// They are in the order in which they would be taken.
func (m *model) inLine() (line []*job) {
	if m.Has(key) {
		for _, k := range m.turns {
			line = append(line, m.queuedFor(k)...)
		}
		return line
	}
	due := where(m.queue, func(j *job) bool { return j.isRetry() && j.since <= m.now })
	slices.SortStableFunc(due, func(a, b *job) int { return cmp.Compare(a.since, b.since) })
	fresh := where(m.queue, func(j *job) bool { return !j.isRetry() })
	if m.Ordered {
		slices.SortStableFunc(fresh, func(a, b *job) int { return cmp.Compare(a.rank, b.rank) })
	}
	return append(due, fresh...)
}

// next returns the tasks of the next call of the handler, and from when it may be made.
func (m *model) next() (jobs []*job, at time.Duration) {
	line := m.inLine()
	if len(line) == 0 || m.paused || len(m.calls) >= m.config.Max {
		return nil, never
	}
	at = m.tokens.nextToken(m.rate())
	if !m.Has(batch) || line[0].isRetry() {
		return line[:1], at
	}
	firstRetry := slices.IndexFunc(line, (*job).isRetry)
	if firstRetry >= 0 { // a task that has replaced a retry may stand before another, and must not hold that up
		return line[:min(firstRetry, m.config.BatchSize)], at
	}
	if len(line) < m.config.BatchSize && len(m.queue) < m.config.Queue && !m.closed {
		oldest := slices.MinFunc(line, func(a, b *job) int { return cmp.Compare(a.since, b.since) })
		at = max(at, oldest.since+m.config.BatchWait)
	}
	return line[:min(len(line), m.config.BatchSize)], at
}

func (m *model) begin(jobs []*job) {
	c, s := call{jobs: jobs, endsAt: m.now}, start{at: m.now}
	var spent [keys]bool
	m.tokens = m.tokens.spend(m.rate(), m.now)
	for _, j := range jobs {
		m.remove(j)
		j.attempts++
		c.endsAt, s.ids = c.endsAt+j.takes, append(s.ids, j.id)
		if !spent[j.key] {
			m.keyTokens[j.key], spent[j.key] = m.keyTokens[j.key].spend(m.keyRate(), m.now), true
		}
		m.turns = slices.DeleteFunc(m.turns, func(k int) bool { return k == j.key })
	}
	m.calls, m.starts = append(m.calls, c), append(m.starts, s)
	m.review(jobs[0].key)
}

// end ends the tasks of a call one by one. A batch has the error of the first that has failed.
func (m *model) end(i int) {
	c := &m.calls[i]
	failed := where(c.jobs, func(j *job) bool { return j.attempts <= j.failures })
	for len(c.jobs) > 0 {
		j := c.jobs[0]
		c.jobs = c.jobs[1:]
		isReplaced := m.config.Coalesce && slices.ContainsFunc(m.queuedFor(j.key), func(other *job) bool { return other.id > j.id })
		if len(failed) > 0 && j.attempts < m.config.Retry.Attempts && !isReplaced {
			j.since = m.now + failed[0].pause
			at := slices.IndexFunc(m.queue, func(later *job) bool { return m.Has(key) && later.key == j.key && later.id > j.id })
			if at < 0 {
				at = len(m.queue)
			}
			m.queue = slices.Insert(m.queue, at, j)
		}
		m.review(j.key)
	}
	m.calls = slices.Delete(m.calls, i, i+1)
}

// settle does all that is due now, and returns when anything next will be.
func (m *model) settle() (next time.Duration) {
	for _, j := range slices.SortedFunc(slices.Values(m.queue), func(a, b *job) int { return cmp.Compare(a.place, b.place) }) {
		m.review(j.key)
	}
	for i := len(m.calls) - 1; i >= 0; i-- {
		if m.calls[i].endsAt <= m.now {
			m.end(i)
		}
	}
	jobs, next := m.next()
	for ; next <= m.now; jobs, next = m.next() {
		m.begin(jobs)
	}
	consider := func(at time.Duration) {
		if at > m.now {
			next = min(next, at)
		}
	}
	for _, c := range m.calls {
		consider(c.endsAt)
	}
	for _, j := range m.queue {
		consider(j.since)
		consider(m.readyAt(j.key))
	}
	return next
}

// submit reports whether the task is accepted.
func (m *model) submit(p plan) bool {
	j, queued := &job{plan: p, place: p.id, since: m.now}, m.queuedFor(p.key)
	if m.config.Coalesce && len(queued) > 0 {
		old := queued[len(queued)-1]
		if !old.isRetry() {
			j.since = old.since
		}
		j.place = old.place
		*old = *j
		m.review(p.key)
		return true
	}
	if m.Has(key) && len(queued) >= m.config.PerKeyQueue {
		return false
	}
	overfill := len(m.queue) - m.config.Queue
	m.queue = append(m.queue, j)
	m.review(p.key)
	jobs, at := m.next()
	startsNow := !m.Has(batch) && at <= m.now && jobs[0] == j
	if overfill < 0 || startsNow && m.config.Max-len(m.calls) > overfill {
		return true
	}
	return !m.withdraw(p.id)
}

// withdraw reports whether the task was queued.
func (m *model) withdraw(id int) bool {
	found := where(m.queue, func(j *job) bool { return j.id == id })
	for _, j := range found {
		m.remove(j)
		m.review(j.key)
	}
	return len(found) > 0
}

func (m *model) reconfigure(config harness.Config) {
	oldRate, oldKeyRate := m.rate(), m.keyRate()
	m.config = config
	m.tokens = m.tokens.change(oldRate, m.rate(), m.now)
	for k, tokens := range m.keyTokens {
		m.keyTokens[k] = tokens.change(oldKeyRate, m.keyRate(), m.now)
	}
	for _, j := range m.queue {
		m.review(j.key)
	}
}
