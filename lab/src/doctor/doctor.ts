import { EXIT_STATUS } from '../cli/exit-status.ts';
import { interruption } from '../cli/interruption.ts';
import { colours, paragraph, plain, print, printJson } from '../cli/output.ts';
import type { Diagnosis } from './diagnosis.ts';
import { checkDataDirectory, checkDocker, checkMemory, checkNode, memoryBytes } from './machine.ts';

export interface DoctorOptions {
  readonly port: number;
  readonly data: string;
  readonly json?: boolean;
}

const MARKS = { ok: colours.green('✓'), note: colours.dim('–'), problem: colours.red('✗') };
const NAME_WIDTH = 10;

async function* examine({ port, data }: DoctorOptions): AsyncGenerator<Diagnosis> {
  const node = checkNode(process.versions.node);
  yield { name: 'node', ...node };
  if (node.status === 'problem') return;

  const { checkK6, checkPorts, rehearse } = await import('./rehearsal.ts');
  yield { name: 'memory', ...checkMemory(memoryBytes()) };
  yield { name: 'ports', ...(await checkPorts(port)) };
  yield { name: 'data', ...(await checkDataDirectory(data)) };
  yield* rehearse(data);
  yield { name: 'k6', ...(await checkK6()) };
  yield { name: 'docker', ...(await checkDocker()) };
}

function describe({ name, status, detail, advice }: Diagnosis): string {
  const line = `  ${MARKS[status]} ${name.padEnd(NAME_WIDTH)}${plain(detail)}`;
  return advice ? `${line}\n${paragraph(advice).replace(/^/gm, ' '.repeat(NAME_WIDTH + 2))}` : line;
}

export async function doctor(options: DoctorOptions): Promise<number> {
  const signal = interruption();
  const checks: Diagnosis[] = [];
  if (!options.json) print('Checking this machine, with a bank that is thrown away afterwards.\n');
  for await (const diagnosis of examine(options)) {
    if (signal.aborted) return EXIT_STATUS.interrupted;
    checks.push(diagnosis);
    if (!options.json) print(describe(diagnosis));
  }

  const isReady = checks.every(({ status }) => status !== 'problem');
  if (options.json) printJson({ isReady, checks });
  else if (isReady) print(colours.green('\n✓ This machine is ready for the workshop.'));
  else
    print(colours.red('\n✗ Not ready yet. Put right each ✗ above, or send this text to your facilitator.'));
  return isReady ? EXIT_STATUS.held : EXIT_STATUS.failed;
}
