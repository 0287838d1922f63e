package jobs

import (
	"expvar"
	"net/http"

	"github.com/poolgen/poolgen/executor/debug"
)

// metrics are published through expvar, to keep this example on the standard library.
// For Prometheus or OpenTelemetry, give the pool to an exporter in contrib instead.
var metrics = expvar.NewMap("renderer")

// adminHandler authenticates nobody, so clients must not be able to reach it.
func (s *Server) adminHandler() http.Handler {
	metrics.Set("stats", expvar.Func(func() any { return s.Pool.Stats() }))
	metrics.Set("timings", expvar.Func(func() any { return s.Pool.Timings() }))

	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.Handle("/debug/pools", debug.New(
		debug.Tasks(s.Pool, func(j Job) string { return j.Tenant + ": " + j.Name }),
		debug.Keys(s.Pool, func(tenant string) string { return tenant }),
		debug.Control(s.Pool),
	))
	return mux
}
