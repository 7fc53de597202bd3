// Bundles the CLI, the lab's child processes, each service and the console into dist/. It prints nothing unless it fails.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = path.join(root, 'dist');
const services = ['tpv-gateway', 'tarjetas', 'antifraude', 'cuentas'];

const programs = {
  bcps: 'lab/src/cli/main.ts',
  host: 'lab/src/host/main.ts',
  lab: 'lab/src/compose/lab.ts',
  front: 'lab/src/compose/front.ts',
  'postgres-keeper': 'lab/src/postgres/keeper.ts',
  ...Object.fromEntries(services.map((name) => [name, `services/${name}/src/main.ts`])),
};

/** Makes `import.meta.url` go on meaning the source file, so that paths such as `../migrations` hold. */
const sourceUrls = {
  name: 'source-urls',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async (file) => {
      const fromDist = JSON.stringify(path.relative(dist, file.path).replaceAll(path.sep, '/'));
      const source = await readFile(file.path, 'utf8');
      return {
        loader: 'ts',
        contents: source.replaceAll('import.meta.url', `new URL(${fromDist}, $&).href`),
      };
    });
  },
};

/** Replaces a file in one step, because a bank that is running may start a process from it at any moment. */
async function replace({ path: file, contents }) {
  if (existsSync(file) && (await readFile(file)).equals(contents)) return;
  const draft = `${file}.${randomUUID()}`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(draft, contents, { mode: 0o755 });
  await rename(draft, file);
}

const forNode = build({
  absWorkingDir: root,
  entryPoints: programs,
  outdir: dist,
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // PGlite loads its WebAssembly from its own folder.
  external: ['@electric-sql/pglite'],
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  plugins: [sourceUrls],
  logLevel: 'error',
});

const forBrowsers = build({
  absWorkingDir: root,
  entryPoints: ['main.tsx', 'index.html', 'icon.svg'].map((file) => `lab/console/${file}`),
  outdir: path.join(dist, 'console'),
  write: false,
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'error',
});

const bundles = await Promise.all([forNode, forBrowsers]);
const outputs = bundles.flatMap(({ outputFiles }) => outputFiles);
await Promise.all(outputs.map(replace));

// A chunk is named by its contents, so those of earlier builds would pile up, and `npm pack` would ship them.
const current = new Set(outputs.map((output) => output.path));
const stale = (await readdir(dist))
  .map((name) => path.join(dist, name))
  .filter((file) => file.endsWith('.js') && !current.has(file));
await Promise.all(stale.map((file) => rm(file, { force: true })));
