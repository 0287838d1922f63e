package jobs

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

var noisyTenants = []string{"orchard", "harbor"}

// Time goes in rounds, so that the machine's speed decides nothing. In each round every worker
// finishes one job, and three times as many arrive. The quiet tenant's comes last.
func TestAQuietTenantIsServedInFullAtThreeTimesCapacity(t *testing.T) {
	const rounds = 30
	type running struct {
		tenant string
		finish chan struct{}
	}
	starts := make(chan running)
	v := start(t, func(ctx context.Context, j Job) (string, error) {
		finish := make(chan struct{})
		select {
		case starts <- running{j.Tenant, finish}:
		case <-ctx.Done():
		}
		select {
		case <-finish:
			return "done", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}, "")
	workers, arrivals := v.Pool.Config().Workers, 0
	answers := map[string][]<-chan int{}
	send := func(tenant string) {
		answers[tenant] = append(answers[tenant], v.post(t.Context(), fmt.Sprintf(`{"tenant":%q}`, tenant)))
		arrivals++
	}

	for round := range rounds + 1 {
		for i := range 3*workers - 1 {
			send(noisyTenants[i%len(noisyTenants)])
		}
		v.awaitArrivals(arrivals)
		var jobs []running
		var tenants []string
		for range workers {
			j := <-starts
			jobs, tenants = append(jobs, j), append(tenants, j.tenant)
		}
		if round > 0 {
			require.Contains(t, tenants, "quiet", "its job must start in the round after it came; this is round %d", round)
		}
		if round < rounds {
			send("quiet")
			v.awaitArrivals(arrivals)
		}
		for _, j := range jobs {
			close(j.finish)
		}
	}

	for _, answer := range answers["quiet"] {
		assert.Equal(t, http.StatusOK, <-answer)
	}
	v.terminate()
	noisy := map[int]int{}
	for _, tenant := range noisyTenants {
		for _, answer := range answers[tenant] {
			noisy[<-answer]++
		}
	}
	assert.Greater(t, noisy[http.StatusServiceUnavailable], arrivals/2, "the server was not overloaded")
	assert.Equal(t, arrivals-rounds, noisy[http.StatusOK]+noisy[http.StatusServiceUnavailable]+noisy[http.StatusAccepted])
}

// The deadline is shorter than a tenant's queue is long, so only shedding keeps the answers in time.
func TestAtThreeTimesCapacityJobsAreInTimeOrRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobTime, deadline, load = 60 * time.Millisecond, 300 * time.Millisecond, 20 * time.Second
		s, err := NewServer(Pretend, deadline, executor.Settings{})
		require.NoError(t, err)
		capacity := s.Pool.Config().Workers * int(load/jobTime)

		var mu sync.Mutex
		quiet, all := map[int]int{}, map[int]int{}
		var clients sync.WaitGroup
		for i := range 3 * capacity {
			tenant := noisyTenants[i%len(noisyTenants)]
			if i%25 == 0 {
				tenant = "quiet"
			}
			clients.Go(func() {
				body := fmt.Sprintf(`{"tenant":%q,"millis":%d}`, tenant, jobTime.Milliseconds())
				response := httptest.NewRecorder()
				s.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/jobs", strings.NewReader(body)))
				mu.Lock()
				defer mu.Unlock()
				all[response.Code]++
				if tenant == "quiet" {
					quiet[response.Code]++
				}
			})
			time.Sleep(load / time.Duration(3*capacity))
		}
		clients.Wait()
		require.NoError(t, s.Pool.Close())

		t.Logf("capacity %d, answers by status %v", capacity, all)
		assert.Equal(t, map[int]int{http.StatusOK: (3*capacity + 24) / 25}, quiet)
		assert.Greater(t, all[http.StatusOK], capacity*9/10)
		assert.Less(t, all[http.StatusGatewayTimeout], capacity/10)
	})
}
