import { EXIT_STATUS } from './exit-status.ts';

/** Aborts on the first Ctrl-C or SIGTERM, so that the command can tidy up. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    let firstAtMs: number | undefined;
    process.on(signal, () => {
      // A package manager in between passes on the Ctrl-C that this process has just had itself.
      if (Date.now() - (firstAtMs ??= Date.now()) > 500) process.exit(EXIT_STATUS.interrupted);
      controller.abort();
    });
  }
  return controller.signal;
}
