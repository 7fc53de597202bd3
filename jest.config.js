import { filesToLeaveOut } from './test/support/needs-a-server.js';

export default {
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: ['/node_modules/', ...(await filesToLeaveOut())],
  modulePathIgnorePatterns: ['<rootDir>/\\.bcps/', '<rootDir>/dist/'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  moduleNameMapper: { '^@bcps/(deadline|defences)$': '<rootDir>/packages/$1/src/index.ts' },
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  testTimeout: 30_000,
  // The tests mostly wait on sockets and timers, so two cores can carry more than two of them.
  maxWorkers: 3,
};
