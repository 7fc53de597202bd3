import { enforce } from '@bcps/defences';
import { runService } from '@bcps/runtime';
import { cuentas } from './app.ts';

await runService(cuentas, { enforce });
