package jobs

import (
	"context"
	"time"
)

// Job is the body of a request.
type Job struct {
	Tenant string `json:"tenant"` // a real service would take this from the client's credentials
	Name   string `json:"name"`
	Millis int    `json:"millis"` // how long it takes
}

func tenantOf(j Job) string { return j.Tenant }

// Func does a job, and returns the answer for its client.
type Func func(context.Context, Job) (string, error)

// Pretend stands in for real work by waiting as long as the job asks.
func Pretend(ctx context.Context, j Job) (string, error) {
	select {
	case <-time.After(time.Duration(j.Millis) * time.Millisecond):
		return j.Name + " is done\n", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
