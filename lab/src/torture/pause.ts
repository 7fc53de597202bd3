import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Stops a process until `wait` is over. A stopped process cannot notice that its launcher has died, and would
 * stay for ever. So a shell outside our process group sends both signals, and sends the second when its input
 * closes, which the system sees to even if we are killed.
 */
export async function whilePaused(pid: number, wait: () => Promise<unknown>): Promise<void> {
  const script = 'kill -s STOP "$1" || exit; echo stopped; read -r line; kill -s CONT "$1"';
  const shell = spawn('/bin/sh', ['-c', `trap '' PIPE; ${script}`, 'sh', String(pid)], {
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const ended = once(shell, 'close');
  try {
    await Promise.race([once(shell.stdout, 'data'), ended]);
    await wait();
  } finally {
    shell.stdin.destroy();
    await ended;
  }
}
