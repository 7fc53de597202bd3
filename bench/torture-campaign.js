// Twenty seeds of `bcps torture`, and then two runs with a safeguard off, which must find faults.
//
//   node bench/torture-campaign.js [--seeds 20] [--payments 10000] [--parallel 1]
import { execFile } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const PAYMENTS_A_KILL = 1_000;
const CONTROL_PAYMENTS = 3_000;
/** Each safeguard, and what its absence must leave behind. */
const CONTROLS = { reversals: 'orphanedHolds', idempotency: 'doubleHolds' };

const cli = fileURLToPath(new URL('../dist/bcps.js', import.meta.url));
const option = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({
  options: { seeds: option(20), payments: option(10_000), parallel: option(1) },
});
const [seeds, payments, parallel] = ['seeds', 'payments', 'parallel'].map((name) => {
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} must be a whole number from 1`);
  return process.exit(2);
});

const counted = (count) => count.toLocaleString('en-GB');
const faultsOf = ({ found }) => Object.entries(found).filter(([, { count }]) => count > 0);

async function torture(name, ...args) {
  const startMs = Date.now();
  const { stdout, stderr } = await new Promise((resolve) =>
    execFile(process.execPath, [cli, 'torture', '--json', ...args], (_error, stdout, stderr) =>
      resolve({ stdout, stderr }),
    ),
  );
  if (!stdout) {
    console.error(`${name} did not finish:\n${stderr}`);
    process.exit(3);
  }
  const result = JSON.parse(stdout);
  const { done, verdict, invalidBecause } = result;
  const remarks = [...faultsOf(result).map(([fault, { count }]) => `${fault} ${count}`), ...invalidBecause];
  console.log(
    `${name.padEnd(18)} ${verdict.padEnd(7)} ${counted(done.payments).padStart(7)} payments, ` +
      `${counted(done.approved)} approved, ${done.kills} kills, ${done.crashes} crashes, ` +
      `${Math.round((Date.now() - startMs) / 1_000)} s  ${remarks.join(', ')}`.trimEnd(),
  );
  if (done.internalErrors + done.deaths > 0) console.error(stderr);
  return result;
}

const startMs = Date.now();
const [runs, controls] = [[], []];
const jobs = [
  ...Array.from({ length: seeds }, (_, index) => async () => {
    runs.push(await torture(`seed ${index + 1}`, `--seed=${index + 1}`, `--payments=${payments}`));
  }),
  ...Object.entries(CONTROLS).map(([setting, fault]) => async () => {
    const result = await torture(
      `${setting}=false`,
      `--payments=${Math.min(payments, CONTROL_PAYMENTS)}`,
      `${setting}=false`,
    );
    controls.push(result.verdict === 'failed' && result.found[fault].count > 0);
  }),
];
await Promise.all(
  Array.from({ length: parallel }, async () => {
    while (jobs.length > 0) await jobs.shift()();
  }),
);

const totalOf = (read) => runs.reduce((total, run) => total + read(run), 0);
const printTotals = (title, names, read) => {
  console.log(`\n${title}`);
  for (const name of names)
    console.log(`  ${name.padEnd(26)}${counted(totalOf((run) => read(run, name))).padStart(9)}`);
};
printTotals(`Done in ${seeds} seeds`, Object.keys(runs[0].done), ({ done }, name) => done[name]);
printTotals('Found', Object.keys(runs[0].found), ({ found }, name) => found[name].count);

const blows = totalOf(({ done }) => done.kills + done.crashes);
const neededBlows = Math.floor((seeds * payments) / PAYMENTS_A_KILL);
const doubts = [
  runs.some(({ verdict }) => verdict === 'invalid') && 'a seed was invalid',
  blows < neededBlows && `${blows} kills or crashes, and ${neededBlows} are needed`,
  controls.includes(false) && 'a run with a safeguard off did not find its fault',
].filter(Boolean);
const hasFailed = runs.some(({ verdict }) => verdict === 'failed');

console.log(
  `\n${Math.round((Date.now() - startMs) / 1_000)} s on ${cpus().length} × ${cpus()[0]?.model}, ` +
    `Node ${process.versions.node}, ${runs[0].postgres}`,
);
if (hasFailed) console.log('✗ A seed found faults.');
else if (doubts.length > 0) console.log(`? The campaign proves nothing: ${doubts.join('; ')}.`);
else
  console.log(
    `✓ Every count is zero after ${counted(totalOf(({ done }) => done.payments))} payments and ${blows} kills or crashes.`,
  );
process.exitCode = hasFailed ? 1 : doubts.length > 0 ? 3 : 0;
