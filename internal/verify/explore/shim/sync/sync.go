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

// Pool is sync.Pool. It always hands out the value that was put last, which is the hardest case for its users.
type Pool struct {
	object sched.Object
	values []any
}

func (p *Pool) Put(value any) {
	p.object.Write()
	p.values = append(p.values, value)
}

func (p *Pool) Get() (value any) {
	p.object.Write()
	if len(p.values) > 0 {
		value, p.values = p.values[len(p.values)-1], p.values[:len(p.values)-1]
	}
	return value
}

// Locker is sync.Locker.
type Locker = interface {
	Lock()
	Unlock()
}
