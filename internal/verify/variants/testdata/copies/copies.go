// Package copies makes the copies that go vet must flag.
package copies

import "github.com/poolgen/poolgen/executor"

func copyAll(f *executor.Future[int], t *executor.Timer[int], g *executor.Group[int]) {
	future := *f
	future.Cancel()
	timer := *t
	timer.Cancel()
	group := *g
	_ = group.Wait()
}
