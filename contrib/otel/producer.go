// Package otel exports poolgen pools as OpenTelemetry metrics.
package otel

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/executor"
)

const scopeName = "github.com/poolgen/poolgen/contrib/otel"

// Producer reads pools at each collection. Give it to a reader with the SDK's
// metric.WithProducer, because the metric API has no way to observe a histogram.
// The zero value has no pools, and is cumulative.
type Producer struct {
	// Temporality chooses between cumulative and delta points; nil means
	// cumulative. A reader does not tell its producers what its exporter wants, so
	// set this to the exporter's Temporality method before any other use. Each
	// delta is given out once, so a Producer with deltas serves only one reader.
	Temporality metric.TemporalitySelector

	// No pool is read under mu, since Stats may run a hook that calls the Producer.
	mu      sync.Mutex
	sources map[executor.Observable]*source
	series  map[string]*series // by pool name
}

// Add exports a pool, under its name, until remove is called. As with any
// OpenTelemetry instrument, the counts start now.
//
// A second pool of one name is an error, which goes to [otel.Handle], and the
// two pools' figures are added together. Produce does not return that error,
// because a periodic reader would then drop all of the program's metrics.
func (p *Producer) Add(pool executor.Observable) (remove func()) {
	name, start := pool.Name(), time.Now()
	src, nameTaken := p.attach(&source{pool: pool, latest: read(pool)}, name, start)
	if nameTaken {
		otel.Handle(fmt.Errorf("poolgen: more than one pool is named %q, so their metrics are added together; give each its own Name", name))
	}
	return func() { p.detach(src, name, read(pool)) }
}

// attach returns the pool's source, which is src unless the pool is exported already.
func (p *Producer) attach(src *source, name string, start time.Time) (_ *source, nameTaken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sources == nil {
		p.sources, p.series = map[executor.Observable]*source{}, map[string]*series{}
	}
	if existing := p.sources[src.pool]; existing != nil {
		return existing, false
	}
	if p.series[name] == nil {
		p.series[name] = &series{start: start, collected: start}
	}
	p.sources[src.pool] = src
	src.join(p.series[name])
	return src, src.series.pools > 1
}

func (p *Producer) detach(src *source, name string, last snapshot) {
	anyDelta := p.temporalities().anyDelta()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sources[src.pool] != src {
		return
	}
	delete(p.sources, src.pool)
	src.update(last)
	src.leave()
	// With deltas, the series stays until a collection has taken the last of them.
	if src.series.pools == 0 && !anyDelta {
		delete(p.series, name)
	}
}

// Produce implements the SDK's metric.Producer.
func (p *Producer) Produce(context.Context) ([]metricdata.ScopeMetrics, error) {
	p.mu.Lock()
	sources := slices.Collect(maps.Values(p.sources))
	p.mu.Unlock()
	snapshots := make([]snapshot, len(sources))
	for i, src := range sources {
		snapshots[i] = read(src.pool)
	}
	out := collection{temporalities: p.temporalities()}

	p.mu.Lock()
	defer p.mu.Unlock()
	for i, src := range sources {
		if p.sources[src.pool] == src {
			src.update(snapshots[i])
		}
	}
	gaugesBySeries := map[*series]gauges{}
	for _, src := range p.sources {
		gaugesBySeries[src.series] = gaugesBySeries[src.series].with(src.latest.gauges)
	}
	out.time = time.Now()
	for _, name := range slices.Sorted(maps.Keys(p.series)) {
		s := p.series[name]
		out.add(name, s)
		if s.pools > 0 {
			out.addGauges(name, s, gaugesBySeries[s])
		}
		s.startInterval(out.time)
		if s.pools == 0 {
			delete(p.series, name)
		}
	}
	return []metricdata.ScopeMetrics{{Scope: instrumentation.Scope{Name: scopeName}, Metrics: out.metrics()}}, nil
}

func (p *Producer) temporalities() temporalities {
	selector := p.Temporality
	if selector == nil {
		selector = metric.DefaultTemporalitySelector
	}
	return temporalities{
		levels:     selector(metric.InstrumentKindObservableUpDownCounter),
		counters:   selector(metric.InstrumentKindObservableCounter),
		histograms: selector(metric.InstrumentKindHistogram),
	}
}
