import type { Command } from 'commander';

export function addProbe(_program: Command): void {
  return;
}
