import { bankEffects } from './effects/bank.ts';
import { testEffects } from './effects/effect.ts';
import { faultEffects } from './effects/faults.ts';
import { sharedLab } from './harness.ts';

testEffects(sharedLab(), [...faultEffects, ...bankEffects]);
