import { Problem } from '@bcps/contracts';
import type { Bank } from '../bank/bank.ts';
import { LabClient } from '../lab-client.ts';
import { builtinDriver, type Driver } from '../lessons/drivers.ts';
import { runArm } from '../lessons/run-lesson.ts';
import type { Arm, Lesson } from '../lessons/schema.ts';
import { cureOf } from './cure.ts';
import type { ArmView, ExerciseView } from './messages.ts';

/** An arm changes its bank's settings with a reset, its own settings and a last reset, besides its timeline. */
const CHANGES_OF_AN_ARM = 3;

/** Runs one lesson at a time for the page, with the same code and the same judge as `bcps run`. */
export class Exercises {
  readonly #banks: readonly Bank[];
  readonly #labUrl: string;
  readonly #onChange: () => void;
  #stopped = new AbortController();
  #running: Promise<unknown> = Promise.resolve();
  view: ExerciseView | undefined;

  constructor(banks: readonly Bank[], labUrl: string, onChange: () => void) {
    this.#banks = banks;
    this.#labUrl = labUrl;
    this.#onChange = onChange;
  }

  refuseIfRunning(): void {
    if (this.view?.isRunning)
      throw new Problem('conflict', `The lesson ${this.view.lesson} is running; stop it first`);
  }

  /** Plays the lesson's own arms, side by side as far as there are banks. */
  run(lesson: Lesson): void {
    this.#begin('run', lesson, lesson.arms, this.#banks);
  }

  /** Plays the lesson against a bank's present defences, and judges them by the outcomes that a cure must reach. */
  check(lesson: Lesson, bank: Bank): void {
    const cure = cureOf(lesson, bank.settings);
    const arms = lesson.arms.with(
      lesson.arms.findIndex(({ role }) => role === 'fixed'),
      cure,
    );
    this.#begin('cure', { ...lesson, arms }, [cure], [bank]);
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await this.#running;
  }

  #begin(kind: ExerciseView['kind'], lesson: Lesson, arms: readonly Arm[], banks: readonly Bank[]): void {
    this.refuseIfRunning();
    this.#stopped = new AbortController();
    const views = arms.map(({ name, label = name, role }) => ({ label, role, progress: 0 }));
    this.view = { id: Date.now(), lesson: lesson.id, kind, isRunning: true, arms: views };
    this.#onChange();
    this.#running = this.#playAll(lesson, arms, banks);
  }

  async #playAll(lesson: Lesson, arms: readonly Arm[], banks: readonly Bank[]): Promise<void> {
    const { signal } = this.#stopped;
    const waiting = [...arms.entries()];
    const lab = new LabClient(this.#labUrl);
    const before = new Map(banks.map((bank) => [bank, bank.settings]));
    await Promise.all(
      banks.map(async (bank) => {
        for (let next = waiting.shift(); next && !signal.aborted; next = waiting.shift()) {
          if (await this.#play(lab, bank, lesson, ...next)) continue;
          before.clear();
          this.#stopped.abort();
        }
      }),
    );
    // An arm ends with a reset, which would throw away the cure that someone is working on.
    await Promise.allSettled([...before].map(([bank, settings]) => bank.patch(settings)));
    await lab.close();
    this.view &&= { ...this.view, isRunning: false };
    this.#onChange();
  }

  /** Resolves to false if something else, such as a reset, took the bank away. */
  async #play(lab: LabClient, bank: Bank, lesson: Lesson, index: number, arm: Arm): Promise<boolean> {
    const { signal } = this.#stopped;
    const show = (news: Partial<ArmView>): void => {
      const arms = this.view?.arms.map((old, at) => (at === index ? { ...old, ...news } : old)) ?? [];
      this.view &&= { ...this.view, arms };
      this.#onChange();
    };
    let changes = 0;
    const count = (): number => changes++;
    bank.on('settings', count);
    show({ bank: bank.name });
    try {
      const result = await runArm(
        {
          lab,
          banks: [bank.name],
          driver: insideDriver(bank),
          seed: 1,
          signal,
          onProgress: (_arm, { answered, planned }) => show({ progress: answered / Math.max(1, planned) }),
        },
        bank.name,
        lesson,
        arm,
      );
      const { verdict, invalidBecause, checks, measures } = result;
      show({ verdict, invalidBecause, checks, measures, progress: 1 });
      if (changes > CHANGES_OF_AN_ARM + result.changes.length)
        show({ verdict: 'invalid', invalidBecause: ['the settings were changed during the run'] });
      return true;
    } catch (error) {
      show({
        verdict: 'invalid',
        invalidBecause: [signal.aborted ? 'it was stopped' : (error as Error).message],
      });
      return signal.aborted;
    } finally {
      bank.off('settings', count);
    }
  }
}

/** Under Compose, a plan asked for on loopback has the published addresses, which do not work from in here. */
const insideDriver = ({ address }: Bank): Driver => ({
  ...builtinDriver,
  drive: (labUrl, plan, signal) => builtinDriver.drive(labUrl, { ...plan, urls: address.urls }, signal),
});
