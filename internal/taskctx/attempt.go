package taskctx

import "time"

// RetriesKey finds, as an int, how many attempts at a handler's task have failed.
type RetriesKey struct{}

// Advice is a handler's error, with what the handler says about trying again.
type Advice struct {
	Err       error
	Permanent bool
	Pause     time.Duration
}

func (a *Advice) Error() string { return a.Err.Error() }

// Unwrap returns the handler's error.
func (a *Advice) Unwrap() error { return a.Err }
