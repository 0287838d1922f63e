// Tables and charts. Each is changed in place, so that a reader's selection survives a refresh.

const fromTemplate = (id) => document.getElementById(id).content.cloneNode(true);

// setText is the one way in which data enters the page.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// setChildren gives a parent one child for each item, and calls fill(child, item, index) for each.
function setChildren(parent, tag, items, fill) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  while (parent.children.length < items.length) parent.append(document.createElementNS(parent.namespaceURI, tag));
  items.forEach((item, i) => fill(parent.children[i], item, i));
}

// drawTable takes rows of the form {cells, style}.
function drawTable(section, rows) {
  setChildren(section.querySelector("tbody"), "tr", rows, (tr, row) => {
    tr.className = row.style ?? "";
    setChildren(tr, "td", row.cells, setText);
  });
}

// drawList is drawTable for rows that come and go. The section keeps room for the most
// that it has had, so that what is below it stays still.
function drawList(section, rows) {
  drawTable(section, rows);
  section.style.setProperty("--rows", Math.max(rows.length, section.style.getPropertyValue("--rows")));
}

// roundUp returns a round number that is at least n, for the top of an axis.
function roundUp(n) {
  if (n <= 10) return Math.max(1, Math.ceil(n));
  const power = 10 ** Math.floor(Math.log10(n));
  return power * [1, 1.5, 2, 3, 4, 5, 6, 8, 10].find((step) => step * power >= n);
}

// drawChart takes lines of the form {style, value, filled}. The function value takes a sample,
// and returns null or undefined where the line has no point.
function drawChart(chart, samples, lines) {
  if (!chart.firstChild) chart.append(fromTemplate("chart"));
  const now = samples.at(-1).time;
  const span = Math.max(30_000, now - samples[0].time);
  const most = roundUp(Math.max(0, ...lines.flatMap((line) => samples.map((s) => line.value(s) ?? 0))));
  const place = (sample, value) => [1000 - (1000 * (now - sample.time)) / span, 100 - (100 * value) / most];

  const paths = [];
  for (const line of lines) {
    const runs = unbrokenRuns(samples, line.value).map((run) => run.map((s) => place(s, line.value(s))));
    if (line.filled) {
      paths.push({ style: `${line.style} area`, d: runs.map((run) => `M${run[0][0]},100L${run.join(" ")}V100Z`).join("") });
    }
    paths.push({ style: line.style, d: runs.map((run) => `M${run.join(" ")}`).join("") });
  }
  setChildren(chart.querySelector("svg"), "path", paths, (path, { style, d }) => {
    path.setAttribute("class", style);
    path.setAttribute("d", d);
  });
  setText(chart.querySelector(".most"), formatRate(most));
  setText(chart.querySelector(".from"), `${formatDuration(span * 1e6)} ago`);
}

// unbrokenRuns splits the samples where one has no value, or where the server did not answer.
function unbrokenRuns(samples, value) {
  const runs = [[]];
  for (const sample of samples) {
    const hasValue = value(sample) != null;
    if (!hasValue || !sample.joined) runs.push([]);
    if (hasValue) runs.at(-1).push(sample);
  }
  return runs.filter((run) => run.length > 0);
}

// drawHistogram draws the recent counts in front of those of all time, each to its own scale.
function drawHistogram(histogram, bounds, ever, recent, recentLabel) {
  if (!histogram.firstChild) histogram.append(fromTemplate("histogram"));
  const buckets = bucketsToShow(ever);
  const height = (counts, i) => (counts[i] ? `max(2px, ${(100 * counts[i]) / Math.max(...counts)}%)` : "0");
  setChildren(histogram.querySelector(".bars"), "div", buckets, (bar, i) => {
    const range = i < bounds.length ? `up to ${formatDuration(bounds[i])}` : `over ${formatDuration(bounds.at(-1))}`;
    bar.title = `${range}: ${formatCount(recent[i])} in the ${recentLabel}, ${formatCount(ever[i])} in all`;
    setChildren(bar, "i", [["ever", ever], ["recent", recent]], (part, [style, counts]) => {
      part.className = style;
      part.style.height = height(counts, i);
    });
  });

  // A label stands at the right edge of its bucket. Every third bound is a power of ten.
  const stride = buckets.length > 21 ? 6 : 3;
  const labelled = buckets.slice(0, -1).filter((i) => i % stride === 0);
  setChildren(histogram.querySelector(".axis"), "span", labelled, (label, i) => {
    setText(label, formatDuration(bounds[i]));
    label.style.left = `${(100 * (i - buckets[0] + 1)) / buckets.length}%`;
  });
  setText(histogram.querySelector(".legend .recent"), recentLabel);
}

// bucketsToShow returns the indexes of the buckets in use, and of enough neighbours to give them a scale.
function bucketsToShow(counts) {
  const fewest = 12;
  let first = Math.max(0, counts.findIndex((n) => n > 0));
  let last = Math.max(first, counts.findLastIndex((n) => n > 0));
  while (last - first + 1 < Math.min(fewest, counts.length)) {
    first = Math.max(0, first - 1);
    last = Math.min(counts.length - 1, last + 1);
  }
  return [...counts.keys()].slice(first, last + 1);
}

