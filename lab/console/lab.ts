import { batch, computed, signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import {
  HISTORY_SECONDS,
  STREAM_PATH,
  type Frame,
  type Hello,
  type LessonCard,
  type Message,
  type Point,
  type Setup,
} from '../src/console/messages.ts';
import { wordsIn, type Language, type Words } from './words.ts';

const REDIAL_MS = 1_000;
/** Frames come four times a second. A line that a sleeping laptop has lost never says that it has closed. */
const MAX_SILENCE_MS = 5_000;

/** The page's line to the lab. What it holds about the banks is only ever what the lab has said. */
export class Lab {
  readonly line = signal<'dialling' | 'open' | 'lost' | 'refused'>('dialling');
  readonly hello = signal<Hello | undefined>(undefined);
  readonly setup = signal<Setup | undefined>(undefined);
  readonly frame = signal<Frame | undefined>(undefined);
  readonly history = signal<readonly (readonly Point[])[]>([]);
  readonly lessons = signal<readonly LessonCard[]>([]);
  readonly trouble = signal('');

  readonly language = signal<Language>(
    /^es/.test(localStorage.getItem('language') ?? navigator.language) ? 'es' : 'en',
  );
  readonly words = computed(() => wordsIn(this.language.value));
  readonly lessonId = signal('');
  readonly lesson = computed(() => this.lessons.value.find(({ id }) => id === this.lessonId.value));
  readonly openSale = signal<{ bank: string; id: string } | undefined>(undefined);
  /** What the address asks for, such as a set-up to restore. */
  readonly link = signal(new URLSearchParams());

  readonly canControl = computed(() => this.line.value === 'open' && this.hello.value?.canControl === true);
  /** While a lesson runs, it alone changes the banks. */
  readonly isLocked = computed(
    () => !this.canControl.value || this.setup.value?.exercise?.isRunning === true,
  );

  connect(): void {
    this.#readAddress();
    addEventListener('hashchange', () => this.#readAddress());
    this.#dial();
  }

  async ask<Answer>(method: string, path: string, body?: object): Promise<Answer> {
    const response = await fetch(path, {
      method,
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.#token}` },
      body: body ? JSON.stringify(body) : null,
    });
    const answer = (await response.json()) as Answer & { detail?: string; title?: string };
    if (!response.ok) throw new Error(answer.detail ?? answer.title, { cause: response.status });
    return answer;
  }

  /** Resolves to whether the lab did it. If not, the page says why. */
  async order(method: string, path: string, body?: object): Promise<boolean> {
    this.trouble.value = '';
    try {
      await this.ask(method, path, body);
      return true;
    } catch (error) {
      this.trouble.value = (error as Error).message;
      return false;
    }
  }

  /** For one bank, or for all of them. */
  patch(set: object, bank?: string): Promise<boolean> {
    return this.#forBanks(bank, (path) => this.order('PATCH', `${path}/settings`, set));
  }

  reset(): Promise<boolean> {
    return this.#forBanks(undefined, (path) => this.order('POST', `${path}/reset`));
  }

  setTraffic(traffic: { isOn?: boolean; rate?: number | string }): Promise<boolean> {
    return this.order('PATCH', '/api/console/traffic', traffic);
  }

  errand(errand: string): Promise<boolean> {
    return this.order('POST', '/api/console/errands', { errand });
  }

  get #token(): string {
    return sessionStorage.getItem('token') ?? '';
  }

  async #forBanks(bank: string | undefined, order: (path: string) => Promise<boolean>): Promise<boolean> {
    const names = bank ? [bank] : (this.setup.value?.banks.map(({ name }) => name) ?? []);
    return (await Promise.all(names.map((name) => order(`/api/banks/${encodeURIComponent(name)}`)))).every(
      Boolean,
    );
  }

  /** The fragment is then cleared, because the address bar may be on a projector. */
  #readAddress(): void {
    const link = new URLSearchParams(location.hash.slice(1));
    const [token, language] = [link.get('token'), link.get('lang')];
    history.replaceState(null, '', location.pathname);
    if (token) sessionStorage.setItem('token', token);
    if (token && this.line.value === 'open') location.reload();
    if (language === 'en' || language === 'es') this.language.value = language;
    this.lessonId.value = link.get('lesson') ?? this.lessonId.value;
    this.link.value = link;
  }

  #dial(): void {
    const socket = new WebSocket(
      `ws://${location.host}${STREAM_PATH}?token=${encodeURIComponent(this.#token)}`,
    );
    const lost = (): void => {
      clearTimeout(silence);
      socket.onclose = socket.onmessage = null;
      socket.close();
      if (this.line.value !== 'refused') this.line.value = 'lost';
      // A WebSocket does not say why it was turned away, and a request does.
      void this.#loadLessons();
      setTimeout(() => this.#dial(), REDIAL_MS);
    };
    let silence = setTimeout(lost, MAX_SILENCE_MS);
    socket.onclose = lost;
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      clearTimeout(silence);
      silence = setTimeout(lost, MAX_SILENCE_MS);
      batch(() => this.#hear(JSON.parse(data) as Message));
    };
  }

  async #loadLessons(): Promise<void> {
    try {
      this.lessons.value = (await this.ask<{ lessons: LessonCard[] }>('GET', '/api/console/lessons')).lessons;
    } catch (error) {
      if ((error as Error).cause === 403) this.line.value = 'refused';
      else if (this.line.value === 'open') this.trouble.value = (error as Error).message;
    }
  }

  #hear(message: Message): void {
    if (message.type === 'hello') {
      this.line.value = 'open';
      this.hello.value = message;
      this.history.value = message.history;
      void this.#loadLessons();
    } else if (message.type === 'setup') {
      const { exercise } = message;
      // Everyone's page turns to a lesson when it starts.
      if (exercise?.isRunning && exercise.id !== this.setup.value?.exercise?.id)
        this.lessonId.value = exercise.lesson;
      this.setup.value = message;
    } else {
      this.frame.value = message;
      if (!message.banks[0]?.point) return;
      this.history.value = message.banks.map(({ point }, index) =>
        (this.history.value[index] ?? []).concat(point ?? []).slice(-HISTORY_SECONDS),
      );
    }
  }
}

export const LabContext = createContext<Lab | undefined>(undefined);

export function useLab(): Lab {
  const lab = useContext(LabContext);
  if (!lab) throw new Error('This component must be inside a LabContext');
  return lab;
}

export const useWords = (): Words => useLab().words.value;
