import { defaultPortOf, SERVICE_NAMES, type ServiceName } from '@bcps/contracts';

// The names and ports of docker-compose.yml.

export const SERVICE_PORT = 8080;

export const hostOf = (bank: string, service: ServiceName): string =>
  bank === 'main' ? service : `${bank}-${service}`;

export const publishedPortOf = (bank: string, service: ServiceName): number =>
  defaultPortOf(service) + (bank === 'main' ? 0 : SERVICE_NAMES.length);
