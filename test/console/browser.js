// A real `bcps up` and a real Chromium, for the browser test and the soak.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const BCPS = fileURLToPath(new URL('../../dist/bcps.js', import.meta.url));
const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

export function openChromium() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM || onPath;
  if (!executablePath)
    throw new Error('There is no Chromium on the PATH. Install it, or set CHROMIUM to its path');
  return chromium.launch({ executablePath });
}

/** Resolves to what `up --json` prints, with the process and a way to stop it and delete its data. */
export async function startLab(options, nodeOptions = []) {
  const data = await mkdtemp(join(tmpdir(), 'bcps-console-'));
  // Under root, Postgres runs as another user, who must be able to get in.
  await chmod(data, 0o711);
  const child = spawn(
    process.execPath,
    [...nodeOptions, BCPS, 'up', '--port', '0', '--data', data, '--json', ...options],
    {
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    },
  );
  const exited = once(child, 'exit').then(() => rm(data, { recursive: true, force: true, maxRetries: 5 }));
  const [line] = (await Promise.race([once(createInterface(child.stdout), 'line'), exited])) ?? [];
  if (!line) throw new Error('bcps up ended before it was ready');
  const stop = () => {
    child.kill('SIGTERM');
    if (child.connected) child.disconnect();
    return exited;
  };
  return { ...JSON.parse(line), child, stop };
}
