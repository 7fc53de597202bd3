import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { ServiceName } from '@bcps/contracts';
import { projectFile } from '../paths.ts';

export interface ReplicaSpec {
  readonly bank: string;
  readonly service: ServiceName;
  readonly port: number;
  readonly env: NodeJS.ProcessEnv;
  /** Hears everything that the process prints. */
  readonly onOutput: (text: string) => void;
  /** Hears each death that was not asked for. */
  readonly onDeath: (replica: Replica, cause: string) => void;
}

const FIRST_RESTART_MS = 100;
const MAX_RESTART_MS = 5_000;
const STOP_WITHIN_MS = 10_000;

/** One service's process. If it dies it is started again on the same port. */
export class Replica {
  readonly spec: ReplicaSpec;
  /** The end of what it has printed, which says why it died. */
  lastOutput = '';
  #child: ChildProcess;
  #isStopping = false;
  #restart: NodeJS.Timeout | undefined;
  #restartMs = FIRST_RESTART_MS;

  constructor(spec: ReplicaSpec) {
    this.spec = spec;
    this.#child = this.#spawn();
  }

  get url(): string {
    return `http://127.0.0.1:${this.spec.port}`;
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Lets it drain, and kills it if it does not. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    clearTimeout(this.#restart);
    const child = this.#child;
    if (child.exitCode !== null || child.signalCode !== null) return;
    const impatience = setTimeout(() => child.kill('SIGKILL'), STOP_WITHIN_MS);
    child.send('stop', () => undefined);
    await once(child, 'exit');
    clearTimeout(impatience);
  }

  #spawn(): ChildProcess {
    const { bank, service, port, env, onOutput, onDeath } = this.spec;
    const startMs = Date.now();
    const child = fork(projectFile('dist/host.js'), [service], {
      env: { ...env, BANK: bank, HOST: '127.0.0.1', PORT: String(port) },
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      // Out of the terminal's process group, so that Ctrl-C reaches only the launcher, which stops things in order.
      detached: process.platform !== 'win32',
    });
    for (const output of [child.stdout, child.stderr]) {
      output?.setEncoding('utf8').on('data', (text: string) => {
        this.lastOutput = (this.lastOutput + text).slice(-1_000);
        onOutput(text);
      });
    }
    // A process that cannot be started at all says so here, and then closes like any other.
    child.on('error', (error) => (this.lastOutput = error.message));
    return child.on('close', (code, signal) => {
      if (this.#isStopping) return;
      // One that keeps failing by itself is restarted ever more slowly. One that was killed comes straight back.
      const isFailing = code !== null && code !== 0 && Date.now() - startMs < MAX_RESTART_MS;
      this.#restartMs = isFailing ? Math.min(this.#restartMs * 2, MAX_RESTART_MS) : FIRST_RESTART_MS;
      this.#restart = setTimeout(() => (this.#child = this.#spawn()), this.#restartMs);
      onDeath(this, signal ?? `status ${String(code)}`);
    });
  }
}
