// esbuild makes a chunk for each set of modules that the same entry points reach, which gives hundreds, and Node takes
// about half a millisecond to load each. Having every entry point reach all of a group makes the group one chunk.
import { readFileSync } from 'node:fs';
import path from 'node:path';

const groups = [
  {
    neededBy: /./,
    roots: [
      'operations/launch',
      'operations/project',
      'operations/repointing/project-files',
      'operations/processes/guard-secrets',
      'operations/processes/signals',
      'operations/processes/tune-node',
      'values/json',
      'engine/log',
      'engine/preflight',
      'engine/child-run',
      'engine/threads/serve',
      'steps/basic/data-grid',
      'steps/basic/select-values',
      'steps/fields/filter-rows',
      'steps/text/csv-input',
      'steps/text/text-file-output',
    ],
  },
  { neededBy: /src\/cli\//, roots: ['cli/process', 'cli/launcher'] },
  {
    neededBy: /src\/(database|steps\/(database|sql)|entries\/database)\//,
    roots: ['steps/database/table-input', 'steps/database/table-output', 'steps/database/insert-update'],
  },
];

export const mergeChunks = {
  name: 'merge-chunks',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ path: name, kind, resolveDir }) => {
      if (kind !== 'entry-point' && kind !== 'dynamic-import') return undefined;
      return {
        path: path.relative('', path.resolve(resolveDir, name)).replace(/\.js$/, '.ts').replaceAll(path.sep, '/'),
        namespace: 'entry',
      };
    });
    build.onLoad({ filter: /./, namespace: 'entry' }, ({ path: file }) => {
      const source = readFileSync(file, 'utf8');
      const roots = groups.filter(({ neededBy }) => neededBy.test(file)).flatMap((group) => group.roots);
      const lines = [
        /^#!.*/.exec(source)?.[0] ?? '',
        ...roots.map((root) => `import './src/${root}.ts';`),
        `export * from './${file}';`,
        /^export default/m.test(source) ? `export { default } from './${file}';` : '',
      ];
      return { contents: lines.join('\n'), resolveDir: process.cwd() };
    });
  },
};
