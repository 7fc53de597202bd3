// Builds dist/ for `npm pack` and for an install from a git URL. npm cannot install a pnpm workspace, so pnpm does.
import { execFileSync } from 'node:child_process';

const { npm_config_user_agent: agent = '', npm_execpath: npm } = process.env;

if (agent.startsWith('npm/')) {
  // npm passes on its own options, such as --global and --dry-run, and they are not meant for this install.
  const isForNpm = (name) =>
    /^npm_config_(global|location|prefix|dry_run|json|force|omit|include)$/i.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isForNpm(name)));
  const install = [
    'install',
    '--frozen-lockfile',
    '--ignore-scripts',
    '--config.confirm-modules-purge=false',
  ];
  execFileSync(process.execPath, [npm, 'exec', '--yes', '--', 'pnpm@10', ...install], {
    env,
    stdio: ['ignore', 2, 2],
  });
}
await import('./build.js');
