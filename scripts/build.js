// Bundles the commands into dist/. Steps and libraries stay in chunks of their own, loaded when a file needs them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, transform } from 'esbuild';
import { withConstantBindings } from './constant-bindings.js';
import { mergeChunks } from './merge-chunks.js';

const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
// Every run needs these, and they load faster bundled.
const bundled = ['fast-xml-parser'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    index: './src/index.ts',
    samovar: './src/cli/samovar.ts',
    pan: './src/cli/pan.ts',
    kitchen: './src/cli/kitchen.ts',
    worker: './src/worker.ts',
    'script-worker': './src/script-worker.ts',
    watchdog: './src/service/processes/watchdog.ts',
    'run-process': './src/service/processes/main.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  plugins: [mergeChunks],
  // Also writes numeric constants in as literals, which V8 does not do across modules.
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }).filter(
    (name) => !bundled.includes(name),
  ),
  logLevel: 'warning',
});

async function finish(chunk) {
  // Node reads a chunk sooner without its indentation. Names stay, so that a stack trace can be followed.
  const { code } = await transform(withConstantBindings(readFileSync(chunk, 'utf8')), {
    minifyWhitespace: true,
    lineLimit: 200,
  });
  writeFileSync(chunk, code);
}

await Promise.all(readdirSync('dist/chunks').map((name) => finish(`dist/chunks/${name}`)));
