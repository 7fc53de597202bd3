/** One purchase, as its terminal knows it. */
export interface Sale {
  readonly id: string;
  readonly terminalId: string;
  readonly key: string;
  readonly amountCents: number;
  saw: 'approved' | 'refused' | 'nothing';
  reversal?: 'sent' | 'acknowledged';
  capture?: 'sent' | 'acknowledged';
}

/** No two have the same accounts and amount, so a copy shows even if the bank gave it an id of its own. */
export interface Remittance {
  readonly fromAccountId: string;
  readonly toAccountId: string;
  readonly amountCents: number;
  readonly told: string;
}

export interface Block {
  readonly cardId: string;
  /** From `Date.now()`. */
  readonly acknowledgedAtMs: number;
}

/** What the terminals and apps were told. It is kept outside the bank, so no crash can bring it into line. */
export interface Journal {
  readonly sales: Sale[];
  readonly transfers: Remittance[];
  readonly blocks: Block[];
}
