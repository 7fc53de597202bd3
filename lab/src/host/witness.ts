import type { Purchase } from '@bcps/contracts';
import type { Layer } from '@bcps/defences';
import { RESPONSE } from '@bcps/runtime';
import type { Sighting } from '../link-messages.ts';

/**
 * Stands at the gateway's socket and notes which answers really went out. It is how the audit knows what
 * a terminal saw when that terminal is someone's `curl`, which keeps no journal.
 */
export function witness(onSighting: (sighting: Sighting) => void): Layer<Purchase> {
  return {
    async call(deadline, input, next) {
      const response = deadline.carried(RESPONSE);
      let answer: Sighting['saw'] = 'nothing';
      response?.on('close', () => {
        const saw = response.writableFinished ? answer : 'nothing';
        onSighting({ terminalId: input.terminalId, key: input.idempotencyKey, saw });
      });
      const output = await next(deadline, input);
      answer = (output as { status: string }).status === 'approved' ? 'approved' : 'refused';
      return output;
    },
  };
}
