import { listed, named, type Recipe, type Recipes, type Tags } from '../recipe.js';

const grouping = (key: string, ...types: string[]): Tags => ({
  group: { field: { name: key } },
  ...listed(...types.map((type) => ({ aggregate: type, subject: 'amount', type }))),
});

const ofTwo = (tags: Tags): Recipe => ({ from: ['Rows', 'Twin'], tags });
const lookup = (from: string, key: string, value: string): Tags => ({
  from,
  lookup: { key: { name: key, field: key }, value: { name: value, rename: 'found', type: 'String' } },
});

export const rowRecipes: Recipes = ({ rows }) => ({
  Abort: { tags: { row_threshold: rows } },
  AggregateRows: { tags: listed({ name: 'amount', type: 'SUM' }, { name: 'day', type: 'MAX' }) },
  AnalyticQuery: {
    tags: {
      group: { field: { name: 'batch' } },
      ...listed({ aggregate: 'before', subject: 'amount', type: 'LAG', valuefield: 1 }),
    },
  },
  Append: ofTwo({ head_name: 'Rows', tail_name: 'Twin' }),
  BlockingStep: { tags: { pass_all_rows: true } },
  BlockUntilStepsFinish: { tags: { steps: { step: { name: 'Rows' } } } },
  CloneRow: { tags: { nrclones: 1 } },
  ClosureGenerator: { tags: { parent_id_field: 'parent', child_id_field: 'id', distance_field: 'distance' } },
  Delay: { tags: { timeout: 0 } },
  Denormaliser: {
    tags: {
      key_field: 'kind',
      group: { field: { name: 'batch' } },
      ...listed(
        ...[...'ABC'].map((key) => ({ field_name: 'amount', key_value: key, target_name: key, target_type: 'Number' })),
      ),
    },
  },
  DetectEmptyStream: { tags: {} },
  DetectLastRow: { tags: { resultfieldname: 'last' } },
  FieldsChangeSequence: { tags: { resultfieldName: 'number', ...listed({ name: 'batch' }) } },
  Flattener: { tags: { field_name: 'amount', ...listed(...named('first', 'second')) } },
  GetPreviousRowField: { tags: listed({ in_stream_name: 'amount', out_stream_name: 'before' }) },
  GroupBy: { tags: grouping('batch', 'SUM', 'MAX', 'COUNT_ALL') },
  'GroupBy all-rows': { tags: { ...grouping('batch', 'SUM', 'CUM_SUM'), all_rows: true } },
  'GroupBy median': { tags: grouping('batch', 'MEDIAN') },
  'GroupBy distinct': { tags: grouping('batch', 'COUNT_DISTINCT') },
  JoinRows: { from: ['Rows', 'Few'], tags: { main: 'Rows' } },
  MemoryGroupBy: { tags: grouping('name', 'SUM', 'MAX', 'COUNT_ALL') },
  'MemoryGroupBy many-groups': { tags: grouping('email', 'SUM') },
  MergeJoin: ofTwo({ step1: 'Rows', step2: 'Twin', keys_1: { key: 'id' }, keys_2: { key: 'id' } }),
  MergeRows: ofTwo({
    reference: 'Rows',
    compare: 'Twin',
    keys: { key: 'id' },
    values: { value: ['name', 'amount'] },
    flag_field: 'flag',
  }),
  MultiwayMergeJoin: ofTwo({ number_input: 2, step0: 'Rows', step1: 'Twin', keys: { key: ['id', 'id'] } }),
  Normaliser: {
    tags: { typefield: 'what', ...listed(...['name', 'email'].map((name) => ({ name, value: name, norm: 'text' }))) },
  },
  PrioritizeStreams: ofTwo({ steps: { step: named('Rows', 'Twin') } }),
  ReservoirSampling: { tags: { reservoir_sampling: { sample_size: 100, seed: 1 } } },
  SampleRows: { tags: { linesrange: `2..${rows}` } },
  SortedMerge: ofTwo(listed({ name: 'id', ascending: true })),
  SortRows: { tags: listed({ name: 'name', ascending: true }, { name: 'amount', ascending: false }) },
  StreamLookup: { from: ['Rows', 'Few'], tags: lookup('Few', 'kind', 'label') },
  'StreamLookup large': ofTwo(lookup('Twin', 'email', 'name')),
  Unique: { tags: listed({ name: 'name' }) },
  UniqueRowsByHashSet: { tags: listed({ name: 'email' }) },
  UnivariateStats: { tags: { univariate_stats: { source_field_name: 'amount' } } },
});
