// Asking the server, once a second.

// The page's own address is the only one known to lead to the handler. Its query is kept,
// since the user's middleware may look for a token there.
const endpoint = new URL(location.origin + location.pathname + location.search);
endpoint.searchParams.set("format", "json");
document.getElementById("json").href = endpoint;

async function request(options) {
  const response = await fetch(endpoint, { ...options, signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error((await response.text()).trim().slice(0, 500) || `status ${response.status}`);
  return response.json();
}

const send = (fields) => request({ method: "POST", body: new URLSearchParams(fields) });

let cards = new Map(); // by name

function showReport(report, afterGap) {
  // After a restart the server may have other pools.
  const names = report.pools.map((pool) => pool.name);
  if (JSON.stringify(names) !== JSON.stringify([...cards.keys()])) {
    cards = new Map(names.map((name) => [name, cards.get(name) ?? new PoolCard(name, send)]));
    document.getElementById("pools").replaceChildren(...[...cards.values()].map((card) => card.element));
  }
  document.getElementById("no-pools").hidden = names.length > 0;
  for (const pool of report.pools) cards.get(pool.name).show(Date.parse(report.time), pool, afterGap);
}

function showConnection(text, stale) {
  setText(document.getElementById("connection"), text);
  document.body.classList.toggle("stale", stale);
}

for (let afterGap = false; ; ) {
  try {
    showReport(await request(), afterGap);
    showConnection("Live", false);
    afterGap = false;
  } catch (error) {
    showConnection(`Out of date, trying again: ${error.message}`, true);
    afterGap = true;
  }
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
