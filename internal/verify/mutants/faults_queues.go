package main

var (
	ringTest    = queueTest("TestTheRing")
	orderedTest = queueTest("TestTheOrderedQueue")
	timersTest  = queueTest("TestTheTimerQueue")
)

const readSlot = "hasExtras := slot.Empty(&w.Entry)\n\t\t\t\tif hasExtras {\n\t\t\t\t\tsegment.EmptyExtras(head, &w.Entry)\n\t\t\t\t}\n\t\t\t\t"

// queueFaults are in the ring, the ordered queue and the timers.
var queueFaults = []mutant{
	{"ring: a weak compare-and-swap to claim", ring + "ends.go", "e.tail.CompareAndSwap(uint64(tail), ",
		"e.Tail() == tail && func(next uint64) bool { e.tail.Store(next); return true }(", scenario("last-slot/fixed")},
	{"ring: a weak compare-and-swap to take", ring + "ends.go", "e.head.CompareAndSwap(uint64(head), ",
		"e.Head() == head && func(next uint64) bool { e.head.Store(next); return true }(", scenario("two-takers/fixed")},
	{"ring: the tag is stored before the task", ring + "segment.go", "slot.task = task\n\tslot.tag", "defer func() { slot.task = task }()\nslot.tag",
		scenario("segment-end/fixed")},
	{"ring: a slot is left before it is read", templates + "take_ring.go", readSlot + "t.Emptied(segment)",
		"t.Emptied(segment)\nt.Leave()\n" + readSlot, scenario("segment-reused-stalled-taker/fixed")},
	{"ring: a stalled taker's segment is used again", ring + "ring.go", " || !s.isLeft()", "", scenario("segment-reused-stalled-taker/fixed")},
	{"ring: a taker reports its slots twice", ring + "segment.go", "t.emptied = 0", "", queueTest("TestASegment")},
	{"ring: a taker reports to the wrong segment", ring + "segment.go", "t.Leave()\n\t\t*t = Taker[T]{segment: s}", "t.segment = s", queueTest("TestASegment")},
	{"ring: a segment used again keeps its count", ring + "ring.go", "s.emptied.Store(0)", "", queueTest("TestASegment")},
	{"ring: a stale tag passes for a task", ring + "segment.go", "tag.Load()&^(hasJob|hasTime) != uint64(head.position())|filled", "tag.Load()&filled == 0", queueTest("TestASegment")},
	{"ring: Unlink leaves a hole at the head", ring + "remove.go", "at.Index() == head.Index() && q.Advance(head)", "false", scenario("Unlink-at-head-take/fixed")},
	{"ring: a segment used again keeps its positions", ring + "remove.go", "s.base == 0 || job.Index-s.base.lowPosition() >= span", "s.base == 0", ringTest},
	{"ring: a merge slips past a Walk", ring + "remove.go", " && s.next != q.walkNext", "", ringTest},
	{"ring: a Walk resumes in a segment that has left", ring + "ring.go", "q.walkNext == s", "false", ringTest},

	{"ordered: ties lose their order", templates + "queue_ordered.go", "sorted[len(sorted)-1]) < 0", "sorted[len(sorted)-1]) <= 0", conformance},
	{"ordered: a split leaves jobs their old place", ordered + "node.go", "l.job.Tracked()", "l.job.Tracked() && l.job.Node == nil", orderedTest},
	{"ordered: an ancestor keeps a task that has left", ordered + "node.go", "n.updateAncestors(i + 1)", "", poolTest("TestADeepPriorityQueue")},
	{"ordered: a merge slips past a Walk", ordered + "node.go", " || right == q.walkNext", "", orderedTest},

	{"timers: a newcomer overtakes a cascade", timers + "wheel.go", "max(w.bucketOf(due), w.cascading)", "w.bucketOf(due)", scenario("cascade-newcomer/scheduled")},
	{"timers: a cascade slips past a Walk", timers + "wheel.go", "i := len(w.buckets) - 1; i >= 0; i--", "i := range w.buckets", scenario("Remove-pause-cascade/scheduled")},
	{"timers: a merge slips past a Walk", timers + "wheel.go", " && k.next != w.walkNext", "", timersTest},
	{"timers: a Reschedule slips past a Walk", timers + "queue.go", "q.walking = true", "", scenario("Remove-pause-Reschedule/scheduled")},
	{"timers: the horizon keeps the clock from being read", timers + "queue.go", "q.clock.Reached(t) && t <= q.horizon", "t <= q.horizon && q.clock.Reached(t)",
		poolTest("TestAReadyTaskRuns")},
	{"timers: an overdue wall time counts from now", timers + "queue.go", "after(now, timer.Task.Sub(wall))", "now.Add(timer.Task.Sub(wall))",
		scenario("overdue-timers-Shutdown/scheduled")},
	{"timers: the wall clock is ignored", timers + "queue.go", "due <= now && ", "", scenario("wall-clock-steps-back/scheduled")},
	{"timers: overdue ones in the intake lose their order", timers + "queue.go", "min(q.clock.Last(), q.horizon)", "q.clock.Last()", poolTest("TestOverdueTimers")},
	{"timers: a worker fires past the intake", timers + "queue.go", " && t <= q.horizon", "", scenario("intake-order/scheduled")},
	{"timers: the intake takes more than its lease", timers + "intake.go", "min(lease.Delayed, sizes.Intake)", "sizes.Intake", scenario("intake-cap/scheduled")},
	{"timers: Close leaves a series armed", timers + "queue.go", "q.series > 0", "false", scenario("series-Shutdown/scheduled")},
}
