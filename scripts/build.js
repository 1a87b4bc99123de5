// Bundles the commands into dist/. Steps and libraries stay in chunks of their own, loaded when a file needs them.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { constantBindings } from './constant-bindings.js';

const entryPoints = {
  index: 'src/index.ts',
  samovar: 'src/cli/samovar.ts',
  pan: 'src/cli/pan.ts',
  kitchen: 'src/cli/kitchen.ts',
  worker: 'src/worker.ts',
  'script-worker': 'src/script-worker.ts',
  'odbc-worker': 'src/database/odbc/thread/main.ts',
  watchdog: 'src/service/processes/watchdog.ts',
  'preview-process': 'src/service/editor/preview-process.ts',
  'run-process': 'src/service/processes/main.ts',
};

/**
 * Node takes about half a millisecond to load a chunk, so modules that are used together share one. A chunk holds these
 * modules of src/ and all that they import, except what an earlier chunk has.
 */
const sharedChunks = {
  core: [
    'tools/run/launch',
    'tools/run/project',
    'tools/run/repointing/project-files',
    'service/processes/guard-secrets',
    'service/processes/signals',
    'service/processes/tune-node',
    'values/json',
    'sdk/log',
    'planner/unsupported',
    'runtime/threads/serve',
    'steps/input/data-grid',
    'steps/transform/select-values',
    'steps/flow/filter-rows',
    'steps/input/csv-input',
    'steps/output/text-file-output',
  ],
  cli: ['cli/process', 'cli/launcher/run-launcher'],
  database: [
    'steps/input/table-input',
    'steps/output/table-output',
    'steps/output/insert-update',
    'runtime/database/step-databases',
  ],
};

function chunkGroup([name, modules]) {
  const files = modules.map((module) => path.resolve('src', `${module}.ts`));
  const missing = files.find((file) => !existsSync(file));
  if (missing) throw new Error(`scripts/build.js names ${missing}, which does not exist.`);
  return { name, test: (id) => files.includes(path.normalize(id)) };
}

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const packages = Object.keys({ ...dependencies, ...peerDependencies });

function isExternal(id, importer = '') {
  // Every run loads fast-xml-parser's validator, and that is faster from the bundle.
  if (importer.endsWith('xml-well-formed.ts')) return false;
  return packages.some((name) => id === name || id.startsWith(`${name}/`));
}

await build({
  input: entryPoints,
  platform: 'node',
  plugins: [constantBindings],
  external: isExternal,
  transform: { target: 'node20' },
  // V8 does not build a constant of another module into optimised code, so its value is written in where it is used.
  optimization: { inlineConst: { mode: 'all', pass: 2 } },
  output: {
    dir: 'dist',
    cleanDir: true,
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { groups: Object.entries(sharedChunks).map(chunkGroup) },
    comments: { legal: true, annotation: false, jsdoc: false },
    // The minifier turns `const` into `let`, which V8 optimises less well.
    minify: false,
  },
});

await import('./build-web.js');
