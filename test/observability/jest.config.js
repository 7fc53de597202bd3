import base from '../../jest.config.js';

// Apart from the rest, because it needs Prometheus and `pnpm test` needs nothing but Node.
const { globalSetup, globalTeardown, ...rest } = base;
export default { ...rest, rootDir: '../..', testMatch: ['<rootDir>/test/observability/*.check.ts'] };
