export interface Diagnosis {
  readonly name: string;
  /** A `note` is worth knowing, and does not stop a workshop. */
  readonly status: 'ok' | 'note' | 'problem';
  readonly detail: string;
  /** What to do about it. */
  readonly advice?: string;
}

export type Finding = Omit<Diagnosis, 'name'>;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const note = (detail: string, advice: string): Finding => ({ status: 'note', detail, advice });
export const problem = (detail: string, advice: string): Finding => ({ status: 'problem', detail, advice });
