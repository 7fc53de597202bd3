import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { OLDEST_MAJOR_VERSION } from '../postgres.ts';
import type { Account } from './account.ts';

export interface Installation {
  readonly binDir: string;
  readonly version: string;
  readonly major: number;
}

export function programPath(binDir: string, program: string): string {
  return path.join(binDir, process.platform === 'win32' ? `${program}.exe` : program);
}

/** Every Postgres that is recent enough and that `account` can run: those on PATH, then the newest first. */
export async function findInstallations(env: NodeJS.ProcessEnv, account?: Account): Promise<Installation[]> {
  const inspectAll = async (binDirs: string[]): Promise<Installation[]> => {
    const found = await Promise.all([...new Set(binDirs)].map((binDir) => inspect(binDir, account)));
    return found.filter((installation) => installation !== undefined);
  };
  const [onPath, elsewhere] = await Promise.all([
    inspectAll((env.PATH ?? env.Path ?? '').split(path.delimiter).filter(Boolean)),
    usualPlaces(env).then(inspectAll),
  ]);
  return [...onPath, ...elsewhere.sort((a, b) => b.major - a.major)];
}

/** Most installers keep the server's programs off PATH, in a directory named after the version. */
async function usualPlaces(env: NodeJS.ProcessEnv): Promise<string[]> {
  const versioned = await Promise.all([
    children('/usr/lib/postgresql'), // Debian and Ubuntu
    children('/usr', 'pgsql-'), // RHEL and Fedora
    children('/opt/homebrew/opt', 'postgresql'), // Homebrew on Apple silicon
    children('/usr/local/opt', 'postgresql'), // Homebrew on Intel
    children('/home/linuxbrew/.linuxbrew/opt', 'postgresql'),
    children('/Applications/Postgres.app/Contents/Versions'),
    children('/Library/PostgreSQL'), // The macOS installer
    env.ProgramFiles ? children(path.join(env.ProgramFiles, 'PostgreSQL')) : [], // The Windows installer
  ]);
  const conda = ['miniforge3', 'miniconda3', 'anaconda3', 'micromamba']
    .map((name) => path.join(homedir(), name))
    .concat(env.CONDA_PREFIX ?? [])
    .map((prefix) => (process.platform === 'win32' ? path.join(prefix, 'Library') : prefix));
  return [...versioned.flat(), ...conda, '/usr/local/pgsql'].map((prefix) => path.join(prefix, 'bin'));
}

async function children(parent: string, prefix = ''): Promise<string[]> {
  const names = await readdir(parent).catch(() => []);
  return names.filter((name) => name.startsWith(prefix)).map((name) => path.join(parent, name));
}

async function inspect(candidate: string, account: Account | undefined): Promise<Installation | undefined> {
  try {
    const postgres = await realpath(programPath(candidate, 'postgres'));
    const binDir = path.dirname(postgres);
    if (!['initdb', 'pg_ctl'].every((program) => existsSync(programPath(binDir, program)))) return undefined;

    const { stdout } = await promisify(execFile)(postgres, ['--version'], { ...account, timeout: 10_000 });
    const version = /\(PostgreSQL\) (\S+)/.exec(stdout)?.[1] ?? '';
    const major = Number.parseInt(version);
    return major >= OLDEST_MAJOR_VERSION ? { binDir, version, major } : undefined;
  } catch {
    // Missing, broken, or out of the account's reach, as a conda environment in root's home is.
    return undefined;
  }
}
