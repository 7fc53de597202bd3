import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { clientOf } from './http.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** A service as a process of its own, from its bundle unless `args` names something else to run. */
export function spawnService(name, env, { args = [`dist/${name}.js`], nodeArgs = [], cwd = root } = {}) {
  const inherited = Object.entries(process.env).filter(([key]) => !/^OTEL_|_URL$|^HOST$/.test(key));
  const child = spawn(process.execPath, [...nodeArgs, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), PORT: '0', LOG_LEVEL: 'info', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const logs = [];
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  const kill = (signal) => {
    child.kill(signal);
    return exited;
  };
  const service = { logs, exited, kill, stop: () => kill('SIGTERM'), stderr: () => stderr };

  const ready = new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (text) => {
      const line = JSON.parse(text);
      logs.push(line);
      if (line.msg === 'ready') resolve({ ...service, ...clientOf(line.url) });
    });
    void exited.then((code) => reject(new Error(`${name} ended: ${code} ${stderr}${JSON.stringify(logs)}`)));
  });
  ready.catch(() => undefined); // A test may be waiting for the exit instead.
  return { ...service, ready };
}
