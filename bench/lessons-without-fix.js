// Takes the fix out of each built-in lesson, and checks that the lesson then fails. One that still held would
// prove nothing about its fix.
//
//   node scripts/build.js && node bench/lessons-without-fix.js [OPTIONS OF `bcps run`]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { parse, stringify } = createRequire(join(root, 'lab/package.json'))('yaml');

/** The broken arm stays as the control: it must still hold, so that only the missing fix can fail the lesson. */
function withoutFix(lesson) {
  const armOf = (role) => lesson.arms.find((arm) => arm.role === role);
  return { ...lesson, arms: [armOf('broken'), { ...armOf('fixed'), settings: {} }] };
}

function runWithoutFixes(names) {
  const folder = mkdtempSync(join(tmpdir(), 'bcps-without-fix-'));
  try {
    const files = names.map((name) => {
      const lesson = parse(readFileSync(join(root, 'lessons', name), 'utf8'));
      writeFileSync(join(folder, name), stringify(withoutFix(lesson)));
      return join(folder, name);
    });
    const command = [join(root, 'dist/bcps.js'), 'run', ...files, '--json', ...process.argv.slice(2)];
    const { stdout } = spawnSync(process.execPath, command, {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: 64 * 2 ** 20,
    });
    return stdout ? JSON.parse(stdout).lessons : [];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const names = readdirSync(join(root, 'lessons'));
let failedRightly = 0;
for (const { id, verdict, arms } of runWithoutFixes(names)) {
  const [control, unfixed] = arms;
  const isRight = verdict === 'failed' && control.verdict === 'held';
  const unmet = unfixed?.checks.filter(({ isMet }) => !isMet).map(({ measure }) => measure) ?? [];
  const detail = isRight ? unmet.join(', ') : arms.map((arm) => `${arm.name} ${arm.verdict}`).join(', ');
  console.log(`${isRight ? '✓' : '✗'} ${id.padEnd(17)} ${verdict}: ${detail}`);
  if (isRight) failedRightly++;
}
console.log(`${failedRightly} of ${names.length} lessons fail without their fix.`);
process.exitCode = failedRightly === names.length ? 0 : 1;
