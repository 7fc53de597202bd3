import { enforce } from '@bcps/defences';
import { runService } from '@bcps/runtime';
import { gateway } from './app.ts';

await runService(gateway, { enforce });
