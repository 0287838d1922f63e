// One pool's card.

const counterNames = ["succeeded", "failed", "rejected", "discarded", "canceled", "returned", "caller_ran", "retried", "late"];

class PoolCard {
  history = new PoolHistory();
  element = fromTemplate("pool").firstElementChild;

  constructor(name, send) {
    this.controls = new Controls(this.element, name, send);
    setText(this.part(".name"), name);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  show(time, pool, afterGap) {
    this.history.add(time, pool, afterGap);
    const { stats } = pool;
    const state = stats.paused ? "paused" : stats.state;
    setText(this.part(".state"), state);
    this.part(".state").dataset.state = state;
    this.controls.show(pool);

    this.showLevel("workers", "busy", "busy", `${formatCount(stats.workers)} alive, ${formatCount(stats.largest)} at the peak`);
    this.showLevel("queue", "queued", "waiting", `${formatCount(stats.blocked)} blocked for room`);
    this.showOutcomes();
    this.showTimes(pool);
    this.showKeys(pool.keys);
    setText(this.part(".settings"), formatSettings(pool.settings));
  }

  // showLevel shows a field of the stats against the limit that has the panel's name.
  showLevel(name, field, adjective, detail) {
    const panel = this.part(`.${name}`);
    const level = this.history.latest.stats[field];
    const limit = this.history.latest.limits[name];
    panel.classList.toggle("full", limit > 0 && level >= limit);
    setText(panel.querySelector(".figure b"), formatCount(level));
    setText(panel.querySelector(".figure span"), limit === null ? `${adjective}, no limit` : `${adjective} of ${formatCount(limit)}`);
    setText(panel.querySelector(".detail"), detail);
    drawChart(panel.querySelector(".chart"), this.history.samples, [
      { style: "limit", value: (s) => s.limits[name] },
      { style: "level", value: (s) => s.stats[field], filled: true },
    ]);
  }

  showOutcomes() {
    const panel = this.part(".outcomes");
    const { samples, latest } = this.history;
    const rate = (name) => (latest.rates ? formatRate(latest.rates[name]) : "–");
    setText(panel.querySelector(".figure b"), rate("succeeded"));
    setText(panel.querySelector(".detail"), `${rate("accepted")} accepted a second, ${formatCount(latest.counters.accepted)} in all`);

    const charted = counterNames.filter((name) => name === "succeeded" || samples.some((s) => s.rates?.[name] > 0));
    drawChart(panel.querySelector(".chart"), samples, charted.toReversed().map((name) => ({ style: name, value: (s) => s.rates?.[name] })));
    drawTable(panel, counterNames.map((name) => ({
      cells: [name.replace("_", " "), rate(name), formatCount(latest.counters[name])],
      style: latest.counters[name] > 0 ? name : `${name} quiet`,
    })));
  }

  showTimes({ settings, timings, tasks }) {
    const timed = Boolean(settings.timings && timings?.running.bounds_ns);
    this.element.querySelectorAll(".timed").forEach((panel) => (panel.hidden = !timed));
    this.part(".untimed").hidden = timed;
    if (!timed) return;
    this.showHistogram("queued");
    this.showHistogram("running");

    // A task stands out once it has run for a second, and far longer than nearly all that have ended.
    const { bounds_ns: bounds, counts } = timings.running;
    const usual = Math.max(1e9, total(counts) > 0 ? 2 * quantileBound(bounds, counts, 0.99) : Infinity);
    drawList(this.part(".tasks"), tasks.map((task, i) => ({
      cells: [formatDuration(task.age_ns), task.text ?? `task ${i + 1}`],
      style: task.age_ns > usual ? "unusual" : "",
    })));
  }

  showHistogram(name) {
    const panel = this.part(`.time-${name}`);
    const { latest } = this.history;
    const earlier = this.history.earliestWithin(60_000);
    const { bounds_ns: bounds, counts } = latest.timings[name];
    const recent = counts.map((n, i) => n - (earlier.timings?.[name].counts?.[i] ?? 0));
    const recentLabel = `last ${Math.round((latest.time - earlier.time) / 1000)} s`;
    drawHistogram(panel.querySelector(".histogram"), bounds, counts, recent, recentLabel);

    const quantile = (q) => {
      const bound = quantileBound(bounds, recent, q);
      return bound === Infinity ? `over ${formatDuration(bounds.at(-1))}` : `within ${formatDuration(bound)}`;
    };
    setText(panel.querySelector(".detail"), total(recent) > 0 ? `Half ${quantile(0.5)}, 99% ${quantile(0.99)}` : `None in the ${recentLabel}`);
  }

  showKeys(keys) {
    this.part(".keys").hidden = !keys;
    drawList(this.part(".keys"), (keys ?? []).map((key) => ({ cells: [key.text, formatCount(key.running), formatCount(key.queued)] })));
  }
}

