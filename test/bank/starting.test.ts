import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { SERVICE_NAMES } from '../../packages/contracts/src/index.ts';
import { useBank } from '../support/bank.ts';
import { listening } from '../support/http.ts';
import { root, spawnService } from '../support/processes.ts';
import { times } from '../support/waiting.ts';

const read = (...parts) => readFileSync(path.join(root, ...parts), 'utf8');

/** The source files in a bundle and in the chunks that it imports. esbuild heads each with its path. */
function sourcesIn(file, seen = new Set()) {
  if (seen.has(file)) return [];
  seen.add(file);
  const text = read('dist', file);
  const matches = (pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  const chunks = matches(/(?:from |import ?\(?)"\.\/([\w-]+-[A-Z0-9]{8}\.js)"/g);
  return [...matches(/^\/\/ (\S+\.ts)$/gm), ...chunks.flatMap((chunk) => sourcesIn(chunk, seen))];
}

describe.each(SERVICE_NAMES)('%s', (name) => {
  test('loads no code of the lab or of another service', () => {
    const sources = sourcesIn(`${name}.js`).filter((file) => !/^(packages|node_modules)\//.test(file));
    expect(sources).toContain(`services/${name}/src/app.ts`);
    expect(sources.filter((file) => !file.startsWith(`services/${name}/`))).toEqual([]);
  });

  test("names no other service's schema in its SQL", () => {
    const others = SERVICE_NAMES.filter((other) => other !== name).join('|');
    const inSql = new RegExp(`\\b(${others})\\.\\w`);
    // In TypeScript `cuentas.placeHold` is a call to a client, so only its strings are searched.
    const sqlOf = (file) =>
      file.endsWith('.sql')
        ? [read('services', name, file)]
        : (read('services', name, file).match(/`[^`]*`|'[^'\n]*'/g) ?? []);
    const files = readdirSync(path.join(root, 'services', name))
      .filter((folder) => ['src', 'migrations'].includes(folder))
      .flatMap((folder) =>
        readdirSync(path.join(root, 'services', name, folder)).map((file) => `${folder}/${file}`),
      );
    expect(files.flatMap(sqlOf).filter((text) => inSql.test(text))).toEqual([]);
  });
});

describe('two replicas of each service start together on an empty database', () => {
  const bank = useBank({
    replicas: { antifraude: 2, cuentas: 2, tarjetas: 2 },
    // So that only a restart can fail a payment, and not a slow machine or a fast one.
    without: ['budget', 'timeout', 'breaker', 'rateLimit'],
  });

  test('each schema is migrated once, so Ana is paid her opening balance once', async () => {
    const runs = await bank.sql('SELECT count(*) AS runs FROM cuentas.migrations GROUP BY name');
    expect(runs).toEqual([{ runs: 1 }, { runs: 1 }, { runs: 1 }]);
    for (const replica of bank.replicas.cuentas) {
      expect((await replica.get('/accounts/acc_ana')).body.balanceCents).toBe(1_000_00);
    }
  });

  test('a rolling restart under load fails no payment', async () => {
    const eva = await bank.customer(10_000_00);
    const statuses = [];
    let isRolling = true;
    const load = times(3, async () => {
      while (isRolling) statuses.push((await eva.purchase(1).send()).body.status);
    });
    for (const key of ['antifraude', 'cuentas', 'tarjetas']) {
      for (const index of [0, 1]) {
        await bank.replicas[key][index].stop();
        await bank.start(key, index);
      }
    }
    isRolling = false;
    await load;
    expect(new Set(statuses)).toEqual(new Set(['approved']));
    expect((await eva.money()).held).toBe(statuses.length);
  });

  test.each(SERVICE_NAMES)('%s runs by its own start script', async (name) => {
    const [program, ...args] = JSON.parse(read('services', name, 'package.json')).scripts.start.split(' ');
    const cli = createRequire(import.meta.url).resolve(`${program}/cli`);
    const cwd = path.join(root, 'services', name);
    const service = await spawnService(name, bank.env, { args: [cli, ...args], cwd }).ready;
    const { status } = await service.get('/readyz');
    await service.stop();
    expect(status).toBe(200);
  });
});

describe('a service that cannot start says why in one line, and exits', () => {
  async function lastWords(name, env) {
    const service = spawnService(name, env);
    expect(await service.exited).toBe(1);
    expect(service.stderr()).toBe('');
    return service.logs.map(({ level, msg }) => `${level}: ${msg}`);
  }

  test.each([
    ['cuentas', {}, /^fatal: cuentas needs DATABASE_URL/],
    ['tpv-gateway', { TARJETAS_URL: 'tarjetas' }, /^fatal: TARJETAS_URL is not valid/],
  ])('%s with %j', async (name, env, words) => {
    expect(await lastWords(name, env)).toEqual([expect.stringMatching(words)]);
  });

  test("on a taken port, which Express's listen callback would report as a start", async () => {
    const squatter = await listening(createServer());
    const words = await lastWords('tpv-gateway', { PORT: String(squatter.port) }).finally(squatter.stop);
    expect(words).toEqual([`fatal: Port ${squatter.port} is already in use; choose another with PORT`]);
  });
});
