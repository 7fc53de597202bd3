import { antifraudeApi, type Screening, type Verdict } from '@bcps/contracts';
import type { Operation, Unknown } from '@bcps/defences';
import type { Toolkit } from '@bcps/runtime';
import * as policies from './policies.ts';

export interface Antifraude {
  screen: Operation<Screening, Verdict | Unknown>;
}

export function antifraudeClient({ enforce, peer }: Toolkit): Antifraude {
  return { screen: enforce(policies.screening, peer('antifraude').operation(antifraudeApi.screen)) };
}
