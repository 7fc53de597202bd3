// Under Compose: the lab alone. Compose starts Postgres and the services, and the services dial in.
import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { Bank, type Urls } from '../bank/bank.ts';
import { startPostgres } from '../postgres/index.ts';
import { serveLab, type LabServer } from '../server/server.ts';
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

const [main, twin] = [await bankNamed('main'), await bankNamed('twin')];
const options = { host: '0.0.0.0', port: 4700, allowedHosts: ['lab'] };

// A container cannot tell which profiles are on, so the twin joins when one of its services first dials in.
let hasTwin = false;
let lab: Promise<LabServer> = serveLab([main], {
  ...options,
  onDial(bank) {
    if (bank !== twin.name || hasTwin) return;
    hasTwin = true;
    lab = lab.then((alone) => alone.close()).then(() => serveLab([main, twin], options));
  },
});
await lab;
console.log('The console is at http://127.0.0.1:4700');

process.on('SIGTERM', () => {
  const closing = [lab.then((server) => server.close()), main.close(), twin.close()];
  void Promise.allSettled(closing).then(() => process.exit(0));
});
