import { defaultPortOf, SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { z } from 'zod';

export interface Config {
  readonly host: string;
  readonly port: number;
  readonly databaseUrl: string | undefined;
  /** The replicas of each service. A host name stands for every address that it resolves to. */
  readonly peers: Readonly<Record<ServiceName, readonly string[]>>;
  /** The names that this service may be called by, besides `localhost` and IP addresses. */
  readonly allowedHosts: readonly string[];
  readonly logLevel: string;
}

export class BadConfig extends Error {
  override readonly name = 'BadConfig';
}

const List = z.string().transform((text) => text.split(',').map((item) => item.trim()));
const Urls = List.pipe(z.array(z.url({ protocol: /^https?$/ })));
const Port = z.coerce.number().int().min(0).max(65_535);
const Level = z.enum(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']);

/** The variable that lists a service's replicas, such as `TARJETAS_URL`. */
export const urlVariableOf = (service: ServiceName): string =>
  `${service.toUpperCase().replace('-', '_')}_URL`;

export function readConfig(service: ServiceName, env: NodeJS.ProcessEnv = process.env): Config {
  function read<Value>(name: string, schema: z.ZodType<Value>, fallback: Value): Value {
    if (!env[name]) return fallback;
    const result = schema.safeParse(env[name]);
    if (!result.success)
      throw new BadConfig(`${name} is not valid: ${result.error.issues[0]?.message ?? ''}`);
    return result.data;
  }
  const urlsOf = (peer: ServiceName): string[] =>
    read(urlVariableOf(peer), Urls, [`http://127.0.0.1:${defaultPortOf(peer)}`]);

  return {
    host: read('HOST', z.string(), '127.0.0.1'),
    port: read('PORT', Port, defaultPortOf(service)),
    databaseUrl: read<string | undefined>('DATABASE_URL', z.string(), undefined),
    peers: Object.fromEntries(SERVICE_NAMES.map((peer) => [peer, urlsOf(peer)])) as Record<
      ServiceName,
      string[]
    >,
    allowedHosts: read('ALLOWED_HOSTS', List, []),
    logLevel: read('LOG_LEVEL', Level, 'info'),
  };
}
