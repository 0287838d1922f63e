// A pool's recent figures, and what follows from their changes.

const keptMillis = 5 * 60 * 1000;

class PoolHistory {
  samples = []; // the oldest first

  // add takes a pool's report. The time is the server's, so a slow network does not bend the rates.
  add(time, pool, afterGap) {
    const counters = { ...pool.outcomes, retried: pool.stats.retried, late: pool.stats.late, accepted: pool.stats.accepted };
    const last = this.latest;
    // Counters never fall, so one that did belongs to a new process.
    if (last && (time <= last.time || Object.keys(counters).some((name) => counters[name] < last.counters[name]))) {
      this.samples = [];
    }
    const previous = afterGap ? undefined : this.latest;
    const sample = { time, counters, stats: pool.stats, limits: pool.limits, timings: pool.timings, joined: Boolean(previous) };
    sample.rates = previous && ratesBetween(previous, sample);
    this.samples = [...this.samples.filter((s) => time - s.time <= keptMillis), sample];
  }

  get latest() {
    return this.samples.at(-1);
  }

  // earliestWithin returns the oldest sample that is at most so old.
  earliestWithin(millis) {
    return this.samples.find((s) => this.latest.time - s.time <= millis);
  }
}

function ratesBetween(from, to) {
  const seconds = (to.time - from.time) / 1000;
  return Object.fromEntries(Object.entries(to.counters).map(([name, n]) => [name, (n - from.counters[name]) / seconds]));
}

const total = (counts) => counts.reduce((sum, n) => sum + n, 0);

// quantileBound returns the upper bound of the bucket that holds a quantile, or Infinity for the last bucket.
function quantileBound(bounds, counts, quantile) {
  let remaining = total(counts) * quantile;
  return bounds[counts.findIndex((n) => (remaining -= n) <= 0)] ?? Infinity;
}

