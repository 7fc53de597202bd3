import { enforce } from '@bcps/defences';
import { runService } from '@bcps/runtime';
import { antifraude } from './app.ts';

await runService(antifraude, { enforce });
