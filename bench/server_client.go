package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/poolgen/poolgen/examples/server/jobs"
)

type outcome int

const (
	inTime outcome = iota + 1
	refused
	late
)

// answer is what became of one request.
type answer struct {
	tenant  string
	outcome outcome
	latency time.Duration
}

// postJob counts time from when the request was due, so that a sender that falls behind hides no delay.
func postJob(client *http.Client, url, tenant string, due time.Time, deadline time.Duration) answer {
	ctx, cancel := context.WithDeadline(context.Background(), due.Add(deadline))
	defer cancel()
	body := must(json.Marshal(jobs.Job{Tenant: tenant, Millis: int(jobTime.Milliseconds())}))
	status, err := statusOf(client, must(http.NewRequestWithContext(ctx, http.MethodPost, url+"/jobs", bytes.NewReader(body))))
	a := answer{tenant: tenant, latency: time.Since(due)}
	switch {
	case a.latency >= deadline:
		a.outcome = late
	case err != nil:
		log.Panic(err)
	case status == http.StatusOK:
		a.outcome = inTime
	case status == http.StatusServiceUnavailable:
		a.outcome = refused
	default:
		log.Panicf("the server answered with status %d", status)
	}
	return a
}

// statusOf reads the whole response, since an answer has not come until then.
func statusOf(client *http.Client, request *http.Request) (int, error) {
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	check(response.Body.Close())
	return response.StatusCode, err
}
