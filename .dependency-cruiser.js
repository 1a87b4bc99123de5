// Each layer imports only from those before it.
const layers = [
  'values',
  'document|io|project|formats',
  'database',
  'languages',
  'sdk|planner|runtime',
  'steps|entries',
  'tools|service',
  'cli',
];

export default {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer} imports from a later layer`,
      severity: 'error',
      from: { path: `^src/(${layer})/`, pathNot: '^src/(document/settings|formats/texts)' },
      to: { path: `^src/(${layers.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'a step or entry imports another',
      comment: 'What several share goes in a shared/ folder.',
      severity: 'error',
      from: { path: '^src/(steps|entries)/', pathNot: '/registry\\.ts$' },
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
