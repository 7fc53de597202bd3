import pino, { type Logger, type LoggerOptions } from 'pino';

export function createLogger(service: string, level: string): Logger {
  const options: LoggerOptions = {
    level,
    base: { service, pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
  };
  // Lines are few. Buffered ones are lost in a crash, and flushing them into a closed pipe at exit never ends.
  return pino(options, pino.destination({ sync: true }));
}

const MAX_LINES_A_SECOND = 20;

/**
 * Logs trouble at a bounded rate. In an outage every request has something to say, and saying it all would
 * cost more than refusing them does. The metrics count everything.
 */
export class TroubleLog {
  readonly #log: Logger;
  readonly #windows = new Map<string, { second: number; lines: number; skipped: number }>();

  constructor(log: Logger) {
    this.#log = log;
  }

  write(level: 'warn' | 'error', message: string, fields: () => object): void {
    const second = Math.floor(performance.now() / 1_000);
    // A window for each message, so that a flood of one kind cannot hide another.
    let window = this.#windows.get(message);
    if (window?.second !== second) {
      this.#windows.set(message, (window = { second, lines: 0, skipped: window?.skipped ?? 0 }));
    }
    if (++window.lines > MAX_LINES_A_SECOND) {
      window.skipped++;
      return;
    }
    this.#log[level]({ ...fields(), ...(window.skipped > 0 && { skippedLines: window.skipped }) }, message);
    window.skipped = 0;
  }
}
