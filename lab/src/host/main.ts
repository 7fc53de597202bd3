// Runs one of the bank's services under the lab: the same `app.ts` as its own `main.ts`, with switches.
import { setTimeout as sleep } from 'node:timers/promises';
import { antifraude } from '@bcps/antifraude/app';
import { cuentas } from '@bcps/cuentas/app';
import { runService } from '@bcps/runtime';
import { tarjetas } from '@bcps/tarjetas/app';
import { gateway } from '@bcps/tpv-gateway/app';
import { REPORT_EVERY_MS } from '../link-messages.ts';
import { PRESETS } from '../settings/presets.ts';
import { dialLab } from './link.ts';
import { tapSpans } from './span-tap.ts';
import { Switchboard } from './switchboard.ts';

const FIRST_ORDERS_WAIT_MS = 2_000;

const { LAB_URL = 'http://127.0.0.1:4700', BANK = 'main' } = process.env;
const service = [gateway, tarjetas, antifraude, cuentas].find(({ name }) => name === process.argv[2]);
if (!service) {
  console.error('Usage: host.js tpv-gateway|tarjetas|antifraude|cuentas');
  process.exit(2);
}

// The launcher's channel closes however it ends, even by SIGKILL, and takes its services with it.
process.on('disconnect', () => process.exit(0));
if (process.send && !process.connected) process.exit(0);

const spans = await tapSpans(service.name);
const initial = { revision: -1, settings: PRESETS.safe, resetId: '', presetId: '', failNextIds: {} };
const switchboard = new Switchboard(service.name, initial);
const state = { appliedRevision: initial.revision, isReady: false };

const report = (): void => send({ ...state, report: { ...switchboard.take(), spans: spans.take() } });
const send = dialLab(LAB_URL, { bank: BANK, service: service.name, pid: process.pid }, (orders) => {
  switchboard.obey(orders);
  state.appliedRevision = orders.revision;
  report();
});
setInterval(report, REPORT_EVERY_MS);

// A new replica takes no request under the wrong settings. But a bank whose lab has gone must still start.
for (let waitedMs = 0; state.appliedRevision < 0 && waitedMs < FIRST_ORDERS_WAIT_MS; waitedMs += 5)
  await sleep(5);

const running = await runService(service, { enforce: switchboard.enforce, tracing: spans.tracing });
// Windows has no SIGTERM, so the launcher asks by message.
process.on('message', () => void running.stop());
await running.ready;
state.isReady = true;
report();
