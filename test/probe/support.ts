import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll } from '@jest/globals';
import { readProbeFile } from '../../lab/src/probe/file.ts';
import { runProbe } from '../../lab/src/probe/run-probe.ts';
import { deadUrl, listening } from '../support/http.ts';
import { root } from '../support/processes.ts';

export const portOf = (url) => Number(new URL(url).port);
export const freePort = async () => portOf(await deadUrl());

export const outcomesOf = ({ checks }) =>
  Object.fromEntries(checks.map(({ id, outcome, fault }) => [id, fault ?? outcome]));

export const bcpsProbe = (args, env = {}) =>
  new Promise((resolve) => {
    const options = { cwd: root, env: { ...process.env, ...env } };
    execFile(process.execPath, ['dist/bcps.js', 'probe', ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });

/** Files and servers that last until the tests of a file are over. */
export function useWorkbench() {
  const directory = mkdtempSync(join(tmpdir(), 'bcps-probe-'));
  const closers = [() => rm(directory, { recursive: true })];
  afterAll(async () => {
    for (const close of closers.reverse()) await close();
  });

  async function write(content) {
    const path = join(directory, `${randomUUID()}.yaml`);
    await writeFile(path, typeof content === 'string' ? content : JSON.stringify(content));
    return path;
  }
  return {
    write,
    onClose: (close) => closers.push(close),
    run: async (content, options) => runProbe(await readProbeFile(await write(content)), options),
    /** One of the example files, with every port replaced by one that this test owns. */
    async example(name, ports, more = '') {
      const source = await readFile(join(root, 'examples/probe', name), 'utf8');
      return write(
        source.replace(/(?<=127\.0\.0\.1:|port: )\d+/g, (port) => ports[port] ?? 'unmapped') + more,
      );
    },
    /** `handle` resolves to `[status, body]`, or answers by itself. */
    async serve(handle) {
      const requests = [];
      const server = await listening(
        createServer((request, response) => {
          requests.push(request);
          text(request)
            .then((body) => handle(request, body, response))
            .then((reply) => reply && response.writeHead(reply[0]).end(JSON.stringify(reply[1] ?? {})))
            .catch(() => response.destroy());
        }),
      );
      closers.push(server.stop);
      return { ...server, requests };
    },
  };
}
