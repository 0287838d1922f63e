// Package sync stands in for the standard one under the explorer.
package sync

import "github.com/poolgen/poolgen/internal/verify/explore/sched"

// Mutex is sync.Mutex.
type Mutex struct {
	object sched.Object
	locked bool
}

func (m *Mutex) Lock() {
	sched.Block(func() bool { return !m.locked })
	m.locked = true
	m.object.Write()
}

func (m *Mutex) Unlock() {
	if !m.locked {
		sched.Failf("unlock of an unlocked mutex")
	}
	m.locked = false
	m.object.Write()
}

func (m *Mutex) TryLock() bool {
	sched.Step()
	free := !m.locked
	m.locked = true
	m.object.Write()
	return free
}
