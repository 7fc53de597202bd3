import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { root } from './support/processes.ts';

const NOT_OURS = ['node_modules', 'dist', 'coverage', 'reports', '.git', '.bcps'];

const pagesIn = (folder) =>
  readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_OURS.includes(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? pagesIn(path) : path.endsWith('.md') ? [path] : [];
    });

const PAGES = pagesIn('.');
const read = (path) => readFileSync(join(root, path), 'utf8');
const withoutBlocks = (text) => text.replace(/^ *```[^]*?^ *```/gm, '');
/** Whole lines, so that an excerpt cannot stop short of a line's end. */
const unindented = (text) => `\n${text.trim().replace(/^[ \t]+/gm, '')}\n`;

/** The path is from the project's root. A marker with no block after it has no `code`. */
const excerptsOf = (page) =>
  [...read(page).matchAll(/^ *<!-- from: (\S+) -->(?:\s*```\w*\n([^]*?)\n *```)?/gm)].map(
    ([, path, code]) => ({
      page,
      path,
      code,
    }),
  );

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  [...withoutBlocks(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page, link) {
  const [path, anchor] = decodeURI(link).split('#');
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(root, target))) return false;
  return !anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor);
}

test.each(PAGES.flatMap(excerptsOf))('$page quotes $path as it is', ({ path, code }) => {
  expect(code).toMatch(/\S/);
  expect(unindented(read(path))).toContain(unindented(code));
});

test.each(PAGES)('every relative link in %s resolves', (page) => {
  const prose = withoutBlocks(read(page)).replace(/`[^`\n]*`/g, '');
  const links = [...prose.matchAll(/(?:\]\(|^\[[^\]]+\]: |\b(?:src|href)=")([^\s)"]+)/gm)].map(
    ([, link]) => link,
  );

  expect(links.filter((link) => !/^[a-z]+:/.test(link) && !resolves(page, link))).toEqual([]);
});
