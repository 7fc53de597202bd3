import base from '../../jest.config.js';

// The story needs Chromium and starts its own Postgres, so it is no part of `pnpm test`. Build first.
export default {
  ...base,
  rootDir: '../..',
  testMatch: ['<rootDir>/test/console/*.browser.ts'],
  globalSetup: undefined,
  globalTeardown: undefined,
  testTimeout: 90_000,
};
