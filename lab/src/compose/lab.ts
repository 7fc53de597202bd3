// Under Compose: the lab alone. Compose starts Postgres and the services, and the services dial in.
import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { Bank, type Urls } from '../bank/bank.ts';
import { startPostgres } from '../postgres/index.ts';
import { serveLab } from '../server/server.ts';
import { hostOf, publishedPortOf, SERVICE_PORT } from './layout.ts';

const urlsBy = (urlOf: (service: ServiceName) => string): Urls =>
  Object.fromEntries(SERVICE_NAMES.map((service) => [service, [urlOf(service)]])) as Record<
    ServiceName,
    string[]
  >;

// Naming a data directory asks for databases that last. A server keeps them itself, and never touches it.
const postgres = await startPostgres({ source: 'server', dataDir: '.bcps' });

async function bankNamed(name: string): Promise<Bank> {
  return new Bank({
    name,
    databaseUrl: await postgres.database(name),
    urls: urlsBy((service) => `http://${hostOf(name, service)}:${SERVICE_PORT}`),
    publishedUrls: urlsBy((service) => `http://127.0.0.1:${publishedPortOf(name, service)}`),
  });
}

const banks = [await bankNamed('main')];
const lab = await serveLab(banks, { host: '0.0.0.0', port: 4700, allowedHosts: ['lab'] });
console.log('The console is at http://127.0.0.1:4700');

process.on('SIGTERM', () => {
  void Promise.allSettled([lab.close(), ...banks.map((bank) => bank.close())]).then(() => process.exit(0));
});
