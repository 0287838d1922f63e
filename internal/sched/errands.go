package sched

import "github.com/poolgen/poolgen/internal/rt"

// Later has the next Unlock run an errand, and holds off termination until it has.
func (s *Scheduler) Later(errand func()) {
	s.terminationHolds++
	s.owed.errands = append(s.owed.errands, errand)
}

// Report is Later for a hook that tells of a task's failure. It may take long, so it
// comes after the other errands, and never keeps a worker from a task; see Release.
func (s *Scheduler) Report(hook func()) {
	s.terminationHolds++
	s.owed.reports = append(s.owed.reports, hook)
}

// runErrands defers the rest of its work, since a hook may call runtime.Goexit.
func (s *Scheduler) runErrands(errands []func()) {
	begun := 0
	defer func() {
		if begun < len(errands) {
			runAllAside(errands[begun:])
		}
		s.Lock()
		s.terminationHolds -= len(errands)
		s.Unlock()
	}()
	for _, errand := range errands {
		begun++
		errand()
	}
}

// awaitReports runs the reports that a worker has come to owe as it let go of its task. It releases the lock meanwhile.
// By its next Unlock the worker would hold another task or be listed as idle, and a hook could delay or lose a task.
func (s *Scheduler) awaitReports(w *Worker) {
	reports := s.owed.reports
	s.owed.reports = nil
	s.setState(w, starting)
	s.Unlock()
	runAllAside(reports)
	s.Lock()
	s.terminationHolds -= len(reports)
}

func runAllAside(errands []func()) {
	FinishAside(func() {
		for len(errands) > 0 {
			errand := errands[0]
			errands = errands[1:]
			errand()
		}
	})
}

// FinishAside waits for work that may call runtime.Goexit, and that takes up where it left off if it is called again.
// Each call has a new goroutine. Going on in deferred calls instead would make the stack deeper with every Goexit, which
// takes time in proportion to that depth. No lock may be held.
func FinishAside(work func()) {
	for returned := false; !returned; {
		ended := make(chan struct{})
		rt.Go(func() {
			defer close(ended)
			work()
			returned = true
		})
		rt.Await(ended, nil)
	}
}
