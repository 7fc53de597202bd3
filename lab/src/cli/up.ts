import { once } from 'node:events';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@bcps/contracts';
import { launch, type Launched } from '../launcher/launch.ts';
import { logFile } from '../launcher/log-file.ts';
import type { Replica } from '../launcher/replica.ts';
import { linksOf, newSharing } from '../server/sharing.ts';
import { readSettingsFile } from '../settings/file.ts';
import { interruption } from './interruption.ts';
import { colours, mention, print, printJson } from './output.ts';

export interface UpOptions {
  readonly port: number;
  readonly data: string;
  readonly replicas: number;
  readonly twin?: boolean;
  readonly settings?: string;
  readonly share?: boolean;
  readonly json?: boolean;
}

type Links = ReturnType<typeof linksOf>;

const replicasOf = ({ replicas }: Launched, bank: string, service: string): Replica[] =>
  replicas.filter(({ spec }) => spec.bank === bank && spec.service === service);

function jsonOf(launched: Launched, share: Links | undefined): object {
  const servicesOf = (bank: string): object =>
    Object.fromEntries(
      SERVICE_NAMES.map((service) => [
        service,
        replicasOf(launched, bank, service).map(({ url, pid }) => ({ url, pid })),
      ]),
    );
  const banks = Object.fromEntries(launched.banks.map(({ name }) => [name, servicesOf(name)]));
  return { lab: launched.url, postgres: launched.postgres.source, banks, share };
}

function bannerOf(launched: Launched, log: string, share: Links = []): string {
  const row = (name: string, value: string): string => `  ${name.padEnd(12)} ${value}`;
  const services = launched.banks.flatMap(({ name }) => [
    `\nBank ${name}`,
    ...SERVICE_NAMES.map((service) =>
      row(
        service,
        replicasOf(launched, name, service)
          .map(({ url }) => url)
          .join('  '),
      ),
    ),
  ]);
  return [
    colours.bold('BCPS Bank is up. Ctrl-C stops it.'),
    row('Console', colours.bold(launched.url)),
    row('Database', launched.postgres.description),
    row('Logs', log),
    ...services,
    ...(share.length > 0
      ? ['\nShared with your network, unencrypted. Whoever has the first link can break the bank.']
      : []),
    ...share.flatMap(({ control, view }) => [row('Control', control), row('Watch only', view)]),
  ].join('\n');
}

export async function up(options: UpOptions): Promise<number> {
  const settings = options.settings === undefined ? undefined : await readSettingsFile(options.settings);
  const signal = interruption();
  const log = join(options.data, 'services.log');
  const sharing = options.share ? newSharing() : undefined;
  const launched = await launch({
    port: options.port,
    banks: options.twin ? ['main', 'twin'] : ['main'],
    replicas: options.replicas,
    dataDir: options.data,
    settings,
    sharing,
    onOutput: logFile(log),
    onDeath: ({ spec }, cause) =>
      mention(`${spec.service} of ${spec.bank} ended (${cause}); restarting it on port ${spec.port}`),
  });
  const links = sharing && linksOf(sharing, Number(new URL(launched.url).port));
  if (options.json) printJson(jsonOf(launched, links));
  else print(bannerOf(launched, log, links));

  const ending = signal.aborted || (await Promise.race([once(signal, 'abort'), launched.postgres.lost]));
  mention('Stopping…');
  await launched.stop();
  if (ending instanceof Error) throw ending;
  return 0;
}
