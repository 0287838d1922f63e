package core

// Block is some timers of one bucket of a delay queue, in order of arrival. It
// has their due times, so that moving them waits for no timer's cache line.
type Block[T, R any] struct {
	Next, Prev *Block[T, R]
	Bucket     uint16
	end, live  uint8
	Timers     [blockSize]*Timer[T, R] // nil where one has left
	Due        [blockSize]Instant
}

// Empty reports whether the block has no timer.
func (b *Block[T, R]) Empty() bool { return b.live == 0 }

// Full reports whether the block's last place is taken.
func (b *Block[T, R]) Full() bool { return b.end == blockSize }

// Sparse reports whether the block should be merged with a neighbour that is sparse too.
func (b *Block[T, R]) Sparse() bool { return b.live <= blockSize/4 }

// Add puts a timer last.
func (b *Block[T, R]) Add(due Instant, t *Timer[T, R]) {
	b.Timers[b.end], b.Due[b.end] = t, due
	t.block = b
	b.end++
	b.live++
}

// Fetch reads the block's timers, so that their cache misses overlap. Writes would wait one by one.
func (b *Block[T, R]) Fetch() {
	for _, t := range &b.Timers {
		if t != nil {
			t.State().Phase()
		}
	}
}

// Clear forgets timers that are now in other blocks.
func (b *Block[T, R]) Clear() {
	clear(b.Timers[:])
	b.end, b.live = 0, 0
}

// AbsorbNext takes over the timers of the next block, and returns that block.
func (b *Block[T, R]) AbsorbNext() *Block[T, R] {
	for _, from := range []*Block[T, R]{b, b.Next} {
		timers := from.Timers
		from.Clear()
		for i, t := range timers {
			if t != nil {
				b.Add(from.Due[i], t)
			}
		}
	}
	return b.Next
}

// Earliest returns which timer to fire first, when it is due, and when the one after it is.
func (b *Block[T, R]) Earliest() (first int, due, following Instant) {
	due, following = Never, Never
	for i, at := range b.Due[:b.end] {
		following = min(following, max(due, at))
		if at < due {
			first, due = i, at
		}
	}
	return first, due, following
}

// Armed reports whether the timer is in the queue.
func (t *Timer[T, R]) Armed() bool { return t.block != nil }

// Position returns where an armed timer is.
func (t *Timer[T, R]) Position() (b *Block[T, R], i int) {
	b = t.block
	for i = int(b.end) - 1; b.Timers[i] != t; {
		i--
	}
	return b, i
}

// Remove takes a timer out of the block.
func (b *Block[T, R]) Remove(i int) {
	b.Timers[i].block = nil
	b.Timers[i], b.Due[i] = nil, Never
	for b.live--; b.end > 0 && b.Timers[b.end-1] == nil; {
		b.end--
	}
}
