import { fileURLToPath } from 'node:url';

/** A file that ships with the project, by its path from the project's root. */
export function projectFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
