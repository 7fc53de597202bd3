import { crossingEffects } from './effects/crossings.ts';
import { testEffects } from './effects/effect.ts';
import { sharedLab } from './harness.ts';

testEffects(sharedLab(), crossingEffects);
