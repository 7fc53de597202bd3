import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { migrate } from '@bcps/runtime';
import pg from 'pg';
import { LabClient } from '../../lab/src/lab-client.ts';
import { findPorts } from '../../lab/src/launcher/ports.ts';
import { projectFile } from '../../lab/src/paths.ts';
import type { Postgres } from '../../lab/src/postgres/index.ts';
import { Client, payments, type Call } from './load.ts';

export const CARD_IDS = Array.from({ length: 1_000 }, (_, index) => `card_${index}`);

const CUSTOMERS = `
  SELECT cuentas.open_account('acc_' || n, 'Customer', 1000000000) FROM generate_series(0, 999) AS n;
  INSERT INTO tarjetas.cards (id, account_id) SELECT 'card_' || n, 'acc_' || n FROM generate_series(0, 999) AS n`;

export interface Contender {
  readonly clients: Record<ServiceName, Client>;
  readonly pay: Call;
  readonly sql: <Row extends object>(text: string) => Promise<Row[]>;
}

export interface Started {
  readonly pid: number;
  readonly lab: LabClient;
  readonly urls: string[];
}

export type LabBank = Contender & Started & { set(patch: object): Promise<unknown> };

/** Starts what one group of measurements needs, each with a database of its own, and stops it all afterwards. */
export class Rig {
  readonly #postgres: Postgres;
  readonly #undo: (() => Promise<unknown>)[] = [];
  #databases = 0;

  constructor(postgres: Postgres) {
    this.#postgres = postgres;
  }

  async folder(): Promise<string> {
    const path = await mkdtemp(join(tmpdir(), 'bcps-bench-'));
    this.later(() => rm(path, { recursive: true, force: true }));
    return path;
  }

  later(step: () => Promise<unknown>): void {
    this.#undo.push(step);
  }

  /** `bcps up`, as a user starts it. */
  async up(dataDir: string, env: NodeJS.ProcessEnv = {}): Promise<Started & { stop(): Promise<void> }> {
    const child = this.#node(
      [projectFile('dist/bcps.js'), 'up', '--json', '--port', '0', '--data', dataDir],
      env,
      'pipe',
    );
    if (!child.stdout) throw new Error('bcps up has no output');
    for await (const line of createInterface(child.stdout)) {
      const ready = JSON.parse(line) as {
        lab: string;
        banks: { main: Record<ServiceName, [{ url: string }]> };
      };
      const lab = new LabClient(ready.lab);
      this.later(() => lab.close());
      return {
        pid: child.pid ?? 0,
        lab,
        urls: SERVICE_NAMES.map((name) => ready.banks.main[name][0].url),
        stop: () => stop(child),
      };
    }
    throw new Error('bcps up did not start');
  }

  /** The bank under `bcps up`, with the `high-volume` preset. */
  async bank(env: NodeJS.ProcessEnv = {}): Promise<LabBank> {
    const databaseUrl = await this.#database();
    const started = await this.up(await this.folder(), { ...env, DATABASE_URL: databaseUrl });
    const set = (patch: object): Promise<unknown> =>
      started.lab.ask('PATCH', '/api/banks/main/settings', patch);
    await set({ preset: 'high-volume' });
    await started.lab.ask('GET', '/api/banks/main/audit'); // The lab makes its tables on first use.
    return { ...started, ...this.#contender(started.urls, databaseUrl), set };
  }

  textbook(bottleneck: 'on' | 'off'): Promise<Contender> {
    const program = ['--import', 'tsx', projectFile('bench/src/baseline/textbook.ts')];
    return this.#services((name, port, urls) => [
      [...program, name, port, ...urls.slice(1)],
      { BOTTLENECK: bottleneck },
    ]);
  }

  /** Each service from its own `main.ts`, with no lab. */
  plain(): Promise<Contender> {
    return this.#services((name, port, [, TARJETAS_URL, ANTIFRAUDE_URL, CUENTAS_URL]) => [
      [projectFile(`dist/${name}.js`)],
      { PORT: port, TARJETAS_URL, ANTIFRAUDE_URL, CUENTAS_URL },
    ]);
  }

  async clear(): Promise<void> {
    for (let step = this.#undo.pop(); step; step = this.#undo.pop()) await step();
  }

  async #services(
    commandOf: (name: ServiceName, port: string, urls: string[]) => [string[], NodeJS.ProcessEnv],
  ): Promise<Contender> {
    const databaseUrl = await this.#database();
    const ports = await findPorts(0, SERVICE_NAMES.length);
    const urls = ports.map((port) => `http://127.0.0.1:${port}`);
    SERVICE_NAMES.forEach((name, index) => {
      const [args, env] = commandOf(name, String(ports[index]), urls);
      this.#node(args, { ...env, DATABASE_URL: databaseUrl }, 'ignore');
    });
    for (const url of urls) {
      for (let tries = 0; !(await fetch(`${url}/readyz`).catch(() => undefined))?.ok; tries++) {
        if (tries > 300) throw new Error(`${url} did not become ready`);
        await sleep(100);
      }
    }
    return this.#contender(urls, databaseUrl);
  }

  #contender(urls: string[], databaseUrl: string): Contender {
    const entries = SERVICE_NAMES.map((name, index) => [name, new Client(urls[index] ?? '')] as const);
    const clients = Object.fromEntries(entries) as Contender['clients'];
    this.later(() => Promise.all(entries.map(([, client]) => client.close())));
    return {
      clients,
      pay: payments(clients['tpv-gateway'], CARD_IDS),
      sql: (text) => query(databaseUrl, text),
    };
  }

  async #database(): Promise<string> {
    const url = await this.#postgres.database(`bench-${this.#databases++}`);
    for (const schema of ['tarjetas', 'antifraude', 'cuentas']) {
      await migrate(url, schema, new URL(`../../services/${schema}/migrations`, import.meta.url));
    }
    await query(url, CUSTOMERS);
    return url;
  }

  #node(args: string[], env: NodeJS.ProcessEnv, stdout: 'pipe' | 'ignore'): ChildProcess {
    const child = spawn(process.execPath, args, {
      env: { ...process.env, ...env },
      stdio: ['ignore', stdout, 'ignore'],
    });
    this.later(() => stop(child));
    return child;
  }
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
}

async function query<Row extends object>(databaseUrl: string, text: string): Promise<Row[]> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query<Row>(text)).rows;
  } finally {
    await client.end();
  }
}
