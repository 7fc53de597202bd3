import { antifraudeApi, type Screening, type Suspect, type Validation } from '@bcps/contracts';
import { route, type Service } from '@bcps/runtime';
import { denyListStore } from './deny-list-store.ts';
import { judge } from './judge.ts';
import * as policies from './policies.ts';

export const antifraude: Service = {
  name: 'antifraude',
  migrations: new URL('../migrations', import.meta.url),
  build({ enforce, database }) {
    const denyList = denyListStore(database());
    const judging = enforce(policies.judging, (deadline, request: Screening | Validation) =>
      judge(denyList, deadline, request),
    );
    const edit = enforce(policies.editing, async (deadline, entry: Suspect & { isDenied: boolean }) => {
      await (entry.isDenied ? denyList.add : denyList.remove)(deadline, entry);
      return entry;
    });

    return [
      route(antifraudeApi.screen, judging),
      route(antifraudeApi.validate, judging),
      route(antifraudeApi.deny, (deadline, suspect) => edit(deadline, { ...suspect, isDenied: true })),
      route(antifraudeApi.allow, (deadline, suspect) => edit(deadline, { ...suspect, isDenied: false })),
    ];
  },
};
