package main

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/examples/server/jobs"
)

// The deadline is too far off to depend on the machine's speed, so each job that is done must reach its client.
func TestTheClientsCountsAgreeWithTheServers(t *testing.T) {
	load := newServerLoad(3, 0, 100*time.Millisecond, time.Hour)
	for _, c := range serverContenders {
		t.Run(c.name, func(t *testing.T) {
			var done, quietDone atomic.Int64
			got := readAnswers(load.run(c, func(ctx context.Context, j jobs.Job) (string, error) {
				done.Add(1)
				if j.Tenant == quietTenant {
					quietDone.Add(1)
				}
				return jobs.Pretend(ctx, j)
			}))
			if got.inTime == 0 || got.late != 0 || int(got.inTime+got.refused) != len(load.counted) {
				t.Errorf("%d requests gave %+v", len(load.counted), got)
			}
			if int64(got.inTime) != done.Load() || int64(got.quietInTime) != quietDone.Load() {
				t.Errorf("the server did %d jobs, %d of them quiet, and its clients saw %+v", done.Load(), quietDone.Load(), got)
			}
		})
	}
}

func TestAServerThatFinishesNothingHasNoAnswerInTime(t *testing.T) {
	load := newServerLoad(3, 10*time.Millisecond, 10*time.Millisecond, 50*time.Millisecond)
	for _, c := range serverContenders {
		got := readAnswers(load.run(c, func(ctx context.Context, _ jobs.Job) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}))
		if got.inTime != 0 || int(got.refused+got.late) != len(load.counted) {
			t.Errorf("with %s, %d requests gave %+v", c.name, len(load.counted), got)
		}
	}
}

func TestTheServerTableHasEachContenderAtBothLevels(t *testing.T) {
	var table strings.Builder
	printServerTable(&table, 1, 1000)
	for _, c := range serverContenders {
		if strings.Count(table.String(), "| "+c.name+" |") != 2 {
			t.Errorf("%s should have two rows in\n%s", c.name, &table)
		}
	}
}
