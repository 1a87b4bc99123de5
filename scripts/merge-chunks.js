// esbuild makes a chunk for each set of modules that the same entry points reach, which gives hundreds, and Node takes
// about half a millisecond to load each. Having every entry point reach all of a group makes the group one chunk.
import { readFileSync } from 'node:fs';
import path from 'node:path';

const groups = [
  {
    neededBy: /./,
    roots: [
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
  },
  { neededBy: /src\/cli\//, roots: ['cli/process', 'cli/launcher'] },
  {
    neededBy:
      /database\/|sql|table|db-|bulk|insert-update|\/(update|delete)\.|synchronize|(dimension|combination)-lookup/,
    roots: [
      'steps/input/table-input',
      'steps/output/table-output',
      'steps/output/insert-update',
      'runtime/database/step-databases',
    ],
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
