// Watches the console under load: node bench/console-soak.js [MINUTES=10] [PAYMENTS_A_SECOND=500]. Build first.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { openChromium, startLab } from '../test/console/browser.js';

const [minutes = 10, rate = 500] = process.argv.slice(2).map(Number);
if (!(minutes >= 1 && minutes <= 120 && rate >= 1 && rate <= 1_000)) {
  console.error('Usage: node bench/console-soak.js [MINUTES, 1 to 120] [PAYMENTS_A_SECOND, 1 to 1000]');
  process.exit(2);
}
const FLIPS_A_MINUTE = 20;
const WARM_UP_SECONDS = 15;

/** Loaded into the lab, so that its heap is read after a collection and not wherever its garbage has got to. */
const MEMORY_PROBE = `process.on('message', () => { gc(); process.send(process.memoryUsage()); });`;

/** Runs in the page. A flip is timed from the click to the frame after the one that draws the confirmed state. */
function instrument() {
  const { document, requestAnimationFrame, MutationObserver } = globalThis;
  const seen = (globalThis.seen = { framesMs: [], longTasksMs: [], flipsMs: [] });
  const onFrame = (beforeMs) =>
    requestAnimationFrame((nowMs) => {
      if (beforeMs) seen.framesMs.push(nowMs - beforeMs);
      onFrame(nowMs);
    });
  onFrame();
  new PerformanceObserver((list) =>
    seen.longTasksMs.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: 'longtask' });
  document.addEventListener('click', ({ target, timeStamp }) => {
    const confirmed = new MutationObserver(() => {
      confirmed.disconnect();
      requestAnimationFrame(() => setTimeout(() => seen.flipsMs.push(performance.now() - timeStamp)));
    });
    confirmed.observe(target.closest('button'), { attributeFilter: ['aria-checked'] });
  });
}

const rank = (values, share) =>
  Math.round(values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? 0);
const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

async function soak(lab, browser) {
  const ask = async (method, path, body) => {
    const response = await fetch(lab.lab + path, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  };
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 }, locale: 'en-GB' });
  const points = [];
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) =>
      points.push(...[JSON.parse(payload).banks?.[0].point ?? []].flat()),
    ),
  );
  await page.goto(lab.lab);
  const devtools = await page.context().newCDPSession(page);
  await ask('PATCH', '/api/banks/main/settings', { preset: 'high-volume' });
  // Playwright's own locators would run in the page, and be counted as its long tasks.
  const { x, y } = await page.getByRole('switch', { name: 'Breaker' }).boundingBox();
  // Code that has not been compiled yet is several times slower, so the rate is reached in steps.
  for (let step = 1; step <= WARM_UP_SECONDS; step++) {
    await ask('PATCH', '/api/console/traffic', {
      isOn: true,
      rate: Math.ceil((rate * step) / WARM_UP_SECONDS),
    });
    await sleep(1_000);
  }
  points.length = 0;
  await page.evaluate(instrument);

  const flipsMs = [];
  for (let minute = 1; minute <= minutes; minute++) {
    for (let flip = 0; flip < FLIPS_A_MINUTE; flip++)
      await Promise.all([page.mouse.click(x + 10, y + 10), sleep(60_000 / FLIPS_A_MINUTE)]);
    const seen = await page.evaluate(
      'Object.fromEntries(Object.entries(seen).map(([name, list]) => [name, list.splice(0)]))',
    );
    await devtools.send('HeapProfiler.collectGarbage');
    const [{ usedSize }, { nodes }] = await Promise.all(
      ['Runtime.getHeapUsage', 'Memory.getDOMCounters'].map((method) => devtools.send(method)),
    );
    lab.child.send('memory');
    const [{ heapUsed, rss }] = await once(lab.child, 'message');
    flipsMs.push(...seen.flipsMs);
    const seconds = points.splice(0);
    const mean = (field) =>
      Math.round(seconds.reduce((total, point) => total + point[field], 0) / seconds.length);
    const row = {
      minute,
      'offered/s': mean('offered'),
      'approved/s': mean('approved'),
      'frame p50 ms': rank(seen.framesMs, 0.5),
      'frame p99 ms': rank(seen.framesMs, 0.99),
      'long tasks': seen.longTasksMs.length,
      'longest ms': rank(seen.longTasksMs, 1),
      'page heap MB': megabytes(usedSize),
      'DOM nodes': nodes,
      'lab heap MB': megabytes(heapUsed),
      'lab RSS MB': megabytes(rss),
    };
    if (minute === 1) console.log(Object.keys(row).join('  '));
    console.log(
      Object.entries(row)
        .map(([name, value]) => String(value).padStart(name.length))
        .join('  '),
    );
  }
  const clicks = Math.floor(minutes) * FLIPS_A_MINUTE;
  console.log(
    `\nFrom a click to the confirmed switch on screen: median ${rank(flipsMs, 0.5)} ms, worst ${rank(flipsMs, 1)} ms (${flipsMs.length} of ${clicks} clicks confirmed)`,
  );
}

const browser = await openChromium();
let lab;
try {
  lab = await startLab(
    [],
    ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(MEMORY_PROBE)}`],
  );
  await soak(lab, browser);
} finally {
  await Promise.all([browser.close(), lab?.stop()]);
}
