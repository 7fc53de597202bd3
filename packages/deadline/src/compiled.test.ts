import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';

const outDir = mkdtempSync(join(tmpdir(), 'bcps-deadline-'));
afterAll(() => rmSync(outDir, { recursive: true }));

const node = (...args) => execFileSync(process.execPath, args, { cwd: outDir, encoding: 'utf8' });

// The other tests go through swc, so they cannot see a fault in the code that is published.
test('what tsc emits loads and runs', () => {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const project = fileURLToPath(new URL('../tsconfig.build.json', import.meta.url));
  node(tsc, '--project', project, '--outDir', outDir, '--noCheck');
  writeFileSync(join(outDir, 'package.json'), '{ "type": "module" }');

  const script = `import('./index.js').then(({ Deadline }) => console.log('%j', Deadline.after(0).toHeaders()))`;
  expect(JSON.parse(node('--eval', script))).toEqual({ 'deadline-remaining-ms': '0' });
});
