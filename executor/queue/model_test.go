package queue_test

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/timers"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
)

// task is padded with a P, since a queue's segments and nodes hold fewer of a larger task.
type task[P any] struct {
	_    P
	id   int
	rank int64 // the lowest runs first
}

// item is what the model keeps of an entry.
type item struct {
	id      int
	rank    int64
	job     *queue.Job
	at      queue.Instant
	delayed bool
}

// model makes random changes to a queue and to a slice in running order, and compares each outcome.
type model[P any] struct {
	t      *testing.T
	random *rand.Rand
	queue  queue.Queue[task[P]]
	clock  *queue.Clock
	ranks  int64 // how many there are; 1 makes the order first in, first out

	items  []item
	queued map[int]bool
	popped []*queue.Job
	lastID int
}

func (m *model[P]) timed() bool { return m.queue.Traits().Timed }

func (m *model[P]) newJob() *queue.Job {
	job := layout.NewJobWithTask[task[P], struct{}]()
	job.Origin = &cell.Origin{Kind: cell.Submitted}
	return job
}

func (m *model[P]) newItem() item {
	m.lastID++
	it := item{id: m.lastID, rank: m.random.Int64N(m.ranks)}
	if m.timed() || m.random.IntN(8) > 0 {
		it.job = m.newJob()
	}
	if !m.timed() {
		it.at = queue.Instant(m.random.IntN(2) * it.id)
		return it
	}
	wall, now := m.clock.ReadWall()
	delay := m.span()
	it.at, it.delayed = now.Add(delay), delay > 0
	it.rank = int64(it.at)
	if it.delayed && m.random.IntN(8) == 0 {
		plan := new(timers.Plan)
		plan.RunAtWall(wall.Add(delay))
		it.job.Origin.Plan = plan
	}
	return it
}

// span draws from few values on each of several scales, so that timers tie and share buckets.
func (m *model[P]) span() time.Duration {
	return time.Duration(m.random.IntN(4)<<(9*m.random.IntN(4)) + m.random.IntN(2))
}

func (m *model[P]) entry(it item) queue.Entry[task[P]] {
	return queue.Entry[task[P]]{Task: task[P]{id: it.id, rank: it.rank}, Job: it.job, At: it.at, Delayed: it.delayed}
}

func (m *model[P]) insert(it item) {
	i := sort.Search(len(m.items), func(i int) bool { return m.items[i].rank > it.rank })
	m.items = slices.Insert(m.items, i, it)
	m.queued[it.id] = true
}

// removed checks that the queue has given up the entry at a position, and follows it.
func (m *model[P]) removed(i int, got *queue.Entry[task[P]]) {
	want := m.items[i]
	if got.Task.id != want.id || got.Job != want.job || got.At != want.at {
		m.t.Fatalf("got task %d with job %p at %d, and not %+v", got.Task.id, got.Job, got.At, want)
	}
	m.items = slices.Delete(m.items, i, i+1)
	delete(m.queued, want.id)
}

func (m *model[P]) push() {
	it := m.newItem()
	require.NoError(m.t, m.queue.Push(new(m.entry(it))))
	m.insert(it)
}

// offer adds tasks on a lease, if the queue takes one.
func (m *model[P]) offer() {
	leaser, isLeaser := m.queue.(queue.Leaser[task[P]])
	if !isLeaser {
		return
	}
	credits, accepted := m.random.IntN(4), 0
	leaser.Grant(queue.Lease{Ready: credits, Takes: true})
	for range m.random.IntN(5) {
		it := m.newItem()
		taken := leaser.Offer(m.entry(it).Task, it.job, it.at)
		if taken {
			m.insert(it)
			accepted++
		}
	}
	require.LessOrEqual(m.t, accepted, credits)
	require.EqualValues(m.t, accepted, leaser.RevokeSubmits().Accepted)
}

func (m *model[P]) pop() {
	var got queue.Entry[task[P]]
	now := m.clock.Refresh()
	found := m.queue.Pop(&got)
	for !found && m.queue.Backlog().Next <= now { // the wheel sorts its timers in steps
		found = m.queue.Pop(&got)
	}
	require.Equal(m.t, len(m.items) > 0 && (!m.timed() || m.items[0].at <= now), found)
	if found {
		m.removed(0, &got)
	}
	if got.Job != nil {
		m.popped = append(m.popped, got.Job)
	}
}

func (m *model[P]) unlink() {
	var got queue.Entry[task[P]]
	if len(m.popped) > 0 {
		recent := m.popped[max(len(m.popped)-1-m.random.IntN(40), 0)]
		require.False(m.t, m.queue.Unlink(recent, &got), "a job was unlinked after it was taken")
	}
	if len(m.items) == 0 {
		return
	}
	i := m.random.IntN(len(m.items))
	if m.items[i].job != nil {
		require.True(m.t, m.queue.Unlink(m.items[i].job, &got))
		m.removed(i, &got)
	}
}

func (m *model[P]) displace() {
	it, victim := m.newItem(), len(m.items)-1
	if m.queue.Traits().FirstInFirstOut {
		victim = 0
	}
	var got queue.Entry[task[P]]
	found, err := m.queue.Displace(m.entry(it), &got)
	require.NoError(m.t, err)
	require.Equal(m.t, !m.timed() && len(m.items) > 0 && it.rank <= m.items[victim].rank, found)
	if found {
		m.removed(victim, &got)
		m.insert(it)
	}
}

// walk gives some entries a job, and makes other changes during the pauses. Without a
// bound on those, a run of walks that all push would triple the queue each time.
func (m *model[P]) walk(most int, changes []func()) {
	before, visits, budget := slices.Clone(m.items), map[int]int{}, min(2*len(m.items), most)
	m.queue.Walk(func(e *queue.Entry[task[P]]) {
		require.True(m.t, m.queued[e.Task.id], "a task that has left was visited")
		if visits[e.Task.id] == 0 {
			visits[e.Task.id] = len(visits) + 1
		}
		if e.Job == nil && m.random.IntN(4) > 0 {
			e.Job = m.newJob()
			m.items[slices.IndexFunc(m.items, func(it item) bool { return it.id == e.Task.id })].job = e.Job
		}
	}, func() {
		n := min(m.random.IntN(1<<m.random.IntN(8)), budget)
		budget -= n
		m.change(n, changes)
	})
	previous := 0
	for _, it := range before {
		if m.queued[it.id] {
			require.Positive(m.t, visits[it.id], "task %d was queued throughout, and not visited", it.id)
			require.True(m.t, m.timed() || visits[it.id] > previous, "task %d was visited out of order", it.id)
			previous = visits[it.id]
		}
	}
}

// advance moves the bubble's clock.
func (m *model[P]) advance() { time.Sleep(m.span()) }

// change makes n changes, each drawn from those given, and checks the backlog after each.
func (m *model[P]) change(n int, changes []func()) {
	for range n {
		changes[m.random.IntN(len(changes))]()
		backlog, ready := m.queue.Backlog(), 0
		for i := range m.items {
			if !m.items[i].delayed {
				ready++
			}
		}
		isLate := m.timed() && len(m.items) > 0 && backlog.Next > m.items[0].at
		if backlog.Len != len(m.items) || backlog.Ready != ready || isLate {
			m.t.Fatalf("the backlog is %+v for %d tasks, of which %d are ready", backlog, len(m.items), ready)
		}
	}
}

// play lets the queue grow, thin out and drain in random turns, and then empties it.
func (m *model[P]) play(turn int) {
	mixes := [][]func(){
		{m.push},
		{m.push, m.push, m.offer, m.displace},
		{m.unlink},
		{m.pop, m.pop, m.pop, m.advance},
		{m.push, m.offer, m.pop, m.unlink, m.displace, m.advance},
	}
	for range 12 {
		m.change(m.random.IntN(turn), mixes[m.random.IntN(len(mixes))])
		m.walk(2*turn, mixes[m.random.IntN(len(mixes))])
	}
	time.Sleep(time.Hour)
	m.change(len(m.items)+1, []func(){m.pop})
	require.Empty(m.t, m.items)
}
