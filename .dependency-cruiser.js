// Each layer imports only from those before it.
const layers = [
  'values',
  'model',
  'files',
  'database',
  'network',
  'languages',
  'engine',
  'steps|entries',
  'check|testing|report|operations|server',
  'cli',
];

export default {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer} imports from a later layer`,
      severity: 'error',
      from: { path: `^src/(${layer})/` },
      to: { path: `^src/(${layers.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'a step or entry imports another',
      comment: 'What several share goes in a shared/ folder.',
      severity: 'error',
      from: { path: '^src/(steps|entries)/', pathNot: '/index\\.ts$' },
      to: { path: '^src/(steps|entries)/', pathNot: '/shared/' },
    },
    {
      name: 'circular imports',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
