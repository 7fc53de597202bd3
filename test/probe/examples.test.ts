import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { root, spawnService } from '../support/processes.ts';
import { bcpsProbe, freePort, outcomesOf, portOf, useWorkbench } from './support.ts';

const bench = useWorkbench();

/** Resolves to the first line that the program prints. */
async function start(args, env) {
  const child = spawn(process.execPath, args, { cwd: root, env: { ...process.env, ...env } });
  const exited = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  bench.onClose(() => child.kill() && exited);
  const [line] = await Promise.race([once(child.stdout, 'data'), exited.then(() => [])]);
  if (!line) throw new Error(`${args.join(' ')} ended: ${stderr}`);
  return String(line);
}

async function probed(file) {
  const { status, stdout } = await bcpsProbe([file, '--json']);
  return { status, report: JSON.parse(stdout) };
}

function expectAllPassed({ status, report }) {
  expect(report.checks.filter(({ outcome }) => outcome !== 'passed')).toEqual([]);
  expect(report.checks).toHaveLength(11);
  expect(status).toBe(0);
}

const REPEATS_ITS_WORK = {
  replay: 'A replay does the work again',
  concurrent: 'Copies that overlap each do the work',
  'changed-body': 'A key is accepted for a different request',
  'dropped-answer': 'A retry does the work again',
  'one-effect': 'One key has several effects',
  'spent-budget': 'Work is started for a caller who has left',
};

async function probeShop(version) {
  const standIn = await freePort();
  const env = { PORT: '0', PAYMENTS_URL: `http://127.0.0.1:${standIn}` };
  const line = await start(['--import', 'tsx', `examples/express/${version}.ts`], env);
  const ports = { 3000: portOf(/http\S+/.exec(line)[0]), 3001: standIn };
  return probed(await bench.example('shop.yaml', ports, 'grace: 1s\n'));
}

test.concurrent(
  'the shop has every fault named before it adopts the packages',
  async () => {
    const { status, report } = await probeShop('before');
    expect(outcomesOf(report)).toEqual({
      ...REPEATS_ITS_WORK,
      'missing-key': 'A request with no key is carried out',
      'hang-up': 'A retry does the work again',
      'budget-passed-on': 'The budget is not passed on',
      retries: 'Retries multiply the load',
      'slow-dependency': 'It waits past the deadline',
    });
    expect(LESSON_IDS).toEqual(expect.arrayContaining(report.checks.map(({ lesson }) => lesson)));
    expect(status).toBe(1);
  },
  60_000,
);

test.concurrent(
  'the shop passes every check afterwards',
  async () => expectAllPassed(await probeShop('after')),
  60_000,
);

test.concurrent(
  'BCPS Bank passes every check, and the naive preset has its faults named',
  async () => {
    const data = (await bench.write('')).replace(/yaml$/, 'data');
    const env = { DATABASE_URL: undefined };
    const { lab, banks } = JSON.parse(
      await start(['dist/bcps.js', 'up', '--port', '0', '--data', data, '--json'], env),
    );
    const urlOf = (service) => banks.main[service][0].url;
    const standIn = await freePort();
    const gateway = spawnService(
      'tpv-gateway',
      { LAB_URL: lab, TARJETAS_URL: `http://127.0.0.1:${standIn}` },
      { args: ['dist/host.js', 'tpv-gateway'] },
    );
    bench.onClose(gateway.stop);
    const ports = {
      4701: portOf(urlOf('tpv-gateway')),
      4702: portOf(urlOf('tarjetas')),
      4704: portOf(urlOf('cuentas')),
      4790: portOf((await gateway.ready).url),
      4791: standIn,
    };
    const direct = await probed(await bench.example('bank.yaml', ports));
    expect(direct.report.checks.filter(({ outcome }) => outcome === 'passed')).toHaveLength(7);
    expect(direct.status).toBe(0);
    expectAllPassed(await probed(await bench.example('bank-gateway.yaml', ports, 'grace: 1s\n')));

    const patched = await fetch(`${lab}/api/banks/main/settings`, {
      method: 'PATCH',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ preset: 'naive' }),
    });
    expect(patched.status).toBe(200);
    const { status, report } = await probed(await bench.example('bank-gateway.yaml', ports, 'grace: 1s\n'));
    expect(outcomesOf(report)).toEqual({
      ...REPEATS_ITS_WORK,
      // The naive bank asks for a key, and then takes no notice of it.
      'missing-key': 'passed',
      'hang-up': 'A retry does the work again',
      'budget-passed-on': 'The budget is not passed on',
      // It never retries.
      retries: 'passed',
      'slow-dependency': 'It waits past the deadline',
    });
    expect(status).toBe(1);
  },
  120_000,
);
