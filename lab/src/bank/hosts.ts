import { EventEmitter } from 'node:events';
import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { Deadline } from '@bcps/deadline';
import type { WebSocket } from 'ws';
import type { HostIdentity, HostMessage, Orders, Report } from '../link-messages.ts';

/** One replica, as the lab knows it. */
export interface Host extends HostIdentity {
  isReady: boolean;
  appliedRevision: number;
  lastReport: Report | undefined;
  /** By the lab's clock. A paused process keeps its line open, and only its silence gives it away. */
  heardAtMs: number;
}

/** A host whose machine has vanished never closes its line. One that was only paused dials again. */
const MAX_SILENCE_MS = 15_000;

/** The replicas of one bank that have dialled in. */
export class Hosts extends EventEmitter<{ report: [Host, Report]; left: [Host]; changed: [] }> {
  readonly #sockets = new Map<Host, WebSocket>();

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  get all(): Host[] {
    return [...this.#sockets.keys()];
  }

  readyOf(service: ServiceName): Host[] {
    return this.all.filter((host) => host.service === service && host.isReady);
  }

  get missing(): ServiceName[] {
    return SERVICE_NAMES.filter((service) => this.readyOf(service).length === 0);
  }

  attach(socket: WebSocket, identity: HostIdentity, orders: Orders): void {
    const host: Host = {
      ...identity,
      isReady: false,
      appliedRevision: -1,
      lastReport: undefined,
      heardAtMs: Date.now(),
    };
    const silence = setTimeout(() => socket.terminate(), MAX_SILENCE_MS).unref();
    this.#sockets.set(host, socket);
    socket.on('error', () => undefined); // `close` follows.
    socket.on('close', () => {
      clearTimeout(silence);
      this.#sockets.delete(host);
      this.emit('left', host);
      this.emit('changed');
    });
    socket.on('message', (data: Buffer) => {
      silence.refresh();
      try {
        const { report, ...state } = JSON.parse(data.toString()) as HostMessage;
        this.emit('report', host, report);
        Object.assign(host, state, { lastReport: report, heardAtMs: Date.now() });
        this.emit('changed');
      } catch {
        socket.close(1003, 'Not a report from this version of the lab');
      }
    });
    socket.send(JSON.stringify(orders));
  }

  /** Sends orders to every replica. Resolves to those that have neither confirmed them nor left in time. */
  async command(orders: Orders, withinMs: number): Promise<Host[]> {
    const text = JSON.stringify(orders);
    for (const socket of this.#sockets.values()) socket.send(text);
    const late = (): Host[] => this.all.filter((host) => host.appliedRevision < orders.revision);
    await this.until(() => late().length === 0, Deadline.after(withinMs));
    return late();
  }

  /** Resolves to whether the condition came true in time. */
  until(condition: () => boolean, deadline: Deadline): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (): void => {
        this.off('changed', check);
        stopWatching();
        resolve(condition());
      };
      const check = (): void => {
        if (condition()) settle();
      };
      const stopWatching = deadline.onOver(settle);
      this.on('changed', check);
      check();
    });
  }

  close(): void {
    for (const socket of this.#sockets.values()) socket.terminate();
  }
}
