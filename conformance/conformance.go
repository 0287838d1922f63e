// Package conformance checks that a generated pool behaves as the manual says.
//
// There is no need to call it by hand. With "conformance: true" in a pool's spec,
// poolgen writes a test that does:
//
//	func TestParserConformance(t *testing.T) {
//		conformance.Run(t, conformance.Typed(conformance.Traits{
//			Name:  "Parser",
//			Kind:  conformance.Fixed,
//			Error: true,
//		}, newParserTwin))
//	}
//
// The test runs on a twin of the pool, which has the same kind, queue, admission
// order and handler shape, but whose tasks are of type [Task]. The pool's own
// handler is never called.
package conformance

import (
	"testing"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// Run checks the twin for each behaviour, in a subtest named by an id such as
// ADM-2. A behaviour that does not apply to the twin is skipped with the reason.
// The subtests run under [testing/synctest], so they do not wait for real time.
func Run(t *testing.T, twin Twin) {
	t.Helper()
	harness.Run(t, twin.variant)
}

// Twin is a generated pool type that [Run] can check. Make one with [Typed].
type Twin struct{ variant harness.Variant }

// Typed returns the twin that has these traits and this generated constructor.
// Its handler must take a *[Task], and its result, if it has one, must be an int.
// The type parameters are inferred: they are the result, the config and the pool.
func Typed[R, C any, P harness.Generated[*Task, R, C]](traits Traits, newPool func(...func(*C)) (P, error)) Twin {
	return Twin{harness.Adapt(traits.forHarness(), newPool, wrap, unwrap)}
}
