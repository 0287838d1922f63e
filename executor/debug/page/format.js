// Numbers, durations and settings as text.

const whole = new Intl.NumberFormat("en");
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });

const formatCount = (n) => whole.format(n);
const formatRate = (n) => rough.format(n < 10 ? Math.round(n * 10) / 10 : Math.round(n));

// formatSettings writes a nested key as a flag does, as in retry.attempts=3.
const formatSettings = (settings, prefix = "") =>
  Object.entries(settings)
    .map(([key, value]) => (typeof value === "object" ? formatSettings(value, `${prefix}${key}.`) : `${prefix}${key}=${value}`))
    .join(" ");

function formatDuration(nanoseconds) {
  const seconds = Math.round(nanoseconds / 1e9);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min` + (seconds % 60 ? ` ${seconds % 60} s` : "");
  const [size, unit] = [[1e9, "s"], [1e6, "ms"]].find(([size]) => nanoseconds >= size) ?? [1e3, "µs"];
  return `${Number((nanoseconds / size).toFixed(nanoseconds < 10 * size ? 1 : 0))} ${unit}`;
}

