import { enforce } from '@bcps/defences';
import { runService } from '@bcps/runtime';
import { tarjetas } from './app.ts';

await runService(tarjetas, { enforce });
