import type { Command } from 'commander';

export function addTorture(_program: Command): void {
  return;
}
