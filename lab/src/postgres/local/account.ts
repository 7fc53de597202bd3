import { execFile } from 'node:child_process';
import { stat } from 'node:fs/promises';
import { promisify } from 'node:util';

export interface Account {
  readonly uid: number;
  readonly gid: number;
}

/** The kernel's own `nobody`, for a container whose user database has no such name. */
const NOBODY: Account = { uid: 65534, gid: 65534 };

/** Postgres refuses to run as root. This is who runs it instead, or undefined when we are not root. */
export async function accountFor(cluster: string | undefined): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  return (await ownerOf(cluster)) ?? (await lookUp('postgres')) ?? (await lookUp('nobody')) ?? NOBODY;
}

/** Only its owner can run a cluster, and that may be a user who has since switched to `sudo`. */
async function ownerOf(cluster: string | undefined): Promise<Account | undefined> {
  const owner = cluster === undefined ? undefined : await stat(cluster).catch(() => undefined);
  return owner && owner.uid !== 0 ? { uid: owner.uid, gid: owner.gid } : undefined;
}

async function lookUp(user: string): Promise<Account | undefined> {
  const id = async (flag: string): Promise<number> =>
    Number((await promisify(execFile)('id', [flag, user])).stdout);
  try {
    const [uid, gid] = await Promise.all([id('-u'), id('-g')]);
    return { uid, gid };
  } catch {
    return undefined;
  }
}
