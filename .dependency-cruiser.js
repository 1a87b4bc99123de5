// Each layer imports only from those before it.
const layers = [
  'values',
  'document',
  'io',
  'project',
  'formats',
  'database',
  'languages',
  'sdk',
  'planner',
  'runtime',
  'steps|entries',
  'tools',
  'service',
  'cli',
];

const rules = [
  ...layers.slice(0, -1).map((layer, index) => ({
    name: `${layer} imports from a later layer`,
    from: { path: `^src/(${layer})/` },
    to: { path: `^src/(${layers.slice(index + 1).join('|')})/` },
  })),
  {
    name: 'an import cycle',
    comment: 'Imports of types and dynamic imports count too.',
    from: {},
    to: { circular: true },
  },
  {
    name: 'a step or entry imports the engine past sdk/index.ts',
    from: { path: '^src/(steps|entries)/' },
    to: { path: '^src/(sdk|planner|runtime|document/settings)', pathNot: '^src/sdk/index\\.ts$' },
  },
  {
    name: 'a step or entry imports another',
    comment: 'What several of them share goes in a shared/ folder.',
    from: { path: '^src/(steps|entries)/', pathNot: '/registry\\.ts$' },
    to: { path: '^src/(steps|entries)/', pathNot: '/shared/' },
  },
  {
    name: 'a page imports more of src/ than values/, document/ and the types of its API',
    from: { path: '^web/' },
    to: { path: '^src/', pathNot: ['^src/(values|document)/', '/protocol\\.ts$'] },
  },
  {
    name: 'node:fs is used past the io layer',
    from: { pathNot: '^src/(io|cli|service/processes)/' },
    to: { path: '^(node:)?fs(/promises)?$' },
  },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
