import { closeSync, fstatSync, mkdirSync, openSync, renameSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';

const MAX_BYTES = 20 * 2 ** 20;

/** Appends to a file that is opened on first use. When it is full it becomes `FILE.old`, so a long run is bounded. */
export function logFile(path: string): (text: string) => void {
  let descriptor: number | undefined;
  let bytes = 0;
  return (text) => {
    try {
      if (descriptor !== undefined && bytes > MAX_BYTES) {
        closeSync(descriptor);
        descriptor = undefined;
        renameSync(path, `${path}.old`);
      }
      if (descriptor === undefined) {
        mkdirSync(dirname(path), { recursive: true });
        descriptor = openSync(path, 'a', 0o600);
        bytes = fstatSync(descriptor).size;
      }
      bytes += writeSync(descriptor, text);
    } catch {
      // A log that cannot be written must not stop the bank.
    }
  };
}
