import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { pay } from '../../k6/lib/terminal.ts';
import { launch } from '../../lab/src/launcher/launch.ts';
import { findPorts } from '../../lab/src/launcher/ports.ts';
import { openWire } from '../../lab/src/node-wire.ts';

let launched, folder, prometheus, api, traffic;
const { wire, close } = openWire();

beforeAll(async () => {
  launched = await launch({ port: 0, banks: ['main'] });
  folder = await mkdtemp(join(tmpdir(), 'bcps-prometheus-'));

  // The configuration that Compose uses, with this bank's addresses in place of the answers of Compose's DNS.
  const config = parse(await readFile('observability/prometheus.yml', 'utf8'));
  const [{ dns_sd_configs: discovery, ...job }] = config.scrape_configs;
  job.static_configs = discovery[0].names.map((name) => ({
    targets: launched.banks[0].address.urls[name].map((url) => new URL(url).host),
    labels: { __meta_dns_name: name },
  }));
  await writeFile(join(folder, 'prometheus.yml'), stringify({ ...config, scrape_configs: [job] }));
  await copyFile('observability/alerts.yml', join(folder, 'alerts.yml'));

  const [port] = await findPorts(0, 1);
  api = `http://127.0.0.1:${port}/api/v1`;
  const options = [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=data',
    `--web.listen-address=127.0.0.1:${port}`,
  ];
  prometheus = spawn('prometheus', options, { cwd: folder, stdio: 'ignore', timeout: 240_000 });

  let key = 0;
  const manners = { timeout: 5000, attempts: 1, repeatAfter: false, reverses: false };
  const gateways = launched.banks[0].address.urls['tpv-gateway'];
  traffic = setInterval(
    () =>
      pay(wire, manners, gateways, { key: `${key++}`, terminalId: 't', cardId: 'card_ana', amountCents: 1 }),
    200,
  );
}, 60_000);

afterAll(async () => {
  clearInterval(traffic);
  await close();
  if (prometheus?.kill()) await once(prometheus, 'exit');
  await launched?.stop();
  await rm(folder, { recursive: true, force: true });
});

/** The labels of the series that the query gives, once there are enough of them. */
async function eventually(query, count = 1) {
  let found = [];
  for (let tries = 0; tries < 120 && found.length < count; tries++) {
    await sleep(500);
    const answer = await fetch(`${api}/query?query=${encodeURIComponent(query)}`)
      .then(
        (reply) => reply.json(),
        () => null,
      )
      .catch(() => null);
    found = answer?.data.result.map(({ metric }) => metric) ?? [];
  }
  return found;
}

test('Prometheus scrapes all four services, and a healthy bank raises no alert', async () => {
  const up = await eventually('up == 1', 4);
  expect(up.map(({ service }) => service).sort()).toEqual([
    'antifraude',
    'cuentas',
    'tarjetas',
    'tpv-gateway',
  ]);
  expect(await eventually('absent(ALERTS{alertstate="firing"})')).toHaveLength(1);
}, 130_000);

test('a slow Antifraude raises all three alerts while it stays up', async () => {
  await launched.banks[0].patch({
    screening: { breaker: false },
    faults: { antifraude: { latency: 'slow' } },
  });
  expect(
    await eventually('ALERTS{alertstate="firing",alertname="SlowButNotDown",dependency="antifraude"}'),
  ).toMatchObject([{ service: 'tarjetas' }]);
  expect(await eventually('ALERTS{alertstate="firing",alertname="RetriesRising"}')).toMatchObject([
    { service: 'tarjetas' },
  ]);

  await launched.banks[0].patch({ screening: { breaker: true } });
  expect(await eventually('ALERTS{alertstate="firing",alertname="BreakerOpen"}')).toMatchObject([
    { crossing: 'screening' },
  ]);
  expect(await eventually('up{service="antifraude"} == 1')).toHaveLength(1);
}, 200_000);
