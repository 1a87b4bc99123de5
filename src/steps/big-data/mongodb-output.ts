import type { MongoCollection } from '../../io/network/mongodb.js';
import {
  defineStep,
  flag,
  fromSettings,
  integer,
  list,
  required,
  text,
  writesUrl,
  type Log,
  type SettingsOf,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { loadWrites } from '../shared/mongodb/load-writes.js';
import {
  addressKeys,
  collectionUrl,
  packages,
  verifyServer,
  writeConcernDifference,
  writerSettings,
} from '../shared/mongodb/settings.js';
import type { WriteMaker } from '../shared/mongodb/writer.js';
import { verifyFields, writtenField } from '../shared/mongodb/written-fields.js';
import { leading } from '../shared/with-labels.js';

const schema = {
  ...writerSettings,
  batchSize: integer('batch_insert_size', {
    label: 'Batch insert size',
    default: 100,
    inject: 'BATCH_INSERT_SIZE',
    about: 'Updates are also sent this many at a time, in their order.',
  }),
  truncates: flag('truncate', {
    label: 'Truncate collection',
    inject: 'TRUNCATE',
    about: 'The documents are deleted when the first row comes.',
  }),
  updates: flag('update', { label: 'Update', inject: 'UPDATE' }),
  upserts: flag('upsert', { label: 'Upsert', inject: 'UPSERT' }),
  updatesMany: flag('multi', { label: 'Multi-update', inject: 'MULTI' }),
  modifies: flag('modifier_update', { label: 'Modifier update', inject: 'MODIFIER_UPDATE' }),
  fields: required(
    list('mongo_fields/mongo_field', writtenField, {
      label: 'Mongo document fields',
      getFields: {
        from: 'input',
        name: 'incoming_field_name',
        sets: { use_incoming_field_name_as_mongo_field_name: true },
      },
    }),
  ),
  indexes: list(
    'mongo_indexes/mongo_index',
    {
      keys: text('path_to_fields', {
        label: 'Index fields',
        inject: 'INDEX_FIELD',
        about: 'Such as `name:1,address.city:-1`.',
      }),
      drops: flag('drop', { label: 'Index opp', inject: 'DROP', about: 'The index is dropped, and not created.' }),
      unique: flag('unique', { label: 'Unique', inject: 'UNIQUE' }),
      sparse: flag('sparse', { label: 'Sparse', inject: 'SPARSE' }),
    },
    { label: 'Create/drop indexes' },
  ),
};

type Settings = SettingsOf<typeof schema>;

function modeOf({ updates, upserts, updatesMany, modifies }: Settings): 'insert' | 'replace' | 'modify' {
  if (!updates && !upserts && !updatesMany) return 'insert';
  return modifies ? 'modify' : 'replace';
}

function indexKeys(keys: string): Map<string, number> {
  return new Map(
    keys.split(',').map((key) => {
      const [name, direction = '1'] = key.split(':');
      if (!name || !/^\s*[+-]?\d+\s*$/.test(direction))
        throw new Error(`"${key}" in an index is not a field with the direction 1 or -1.`);
      return [name, Number(direction)];
    }),
  );
}

async function applyIndexes({ indexes, truncates }: Settings, collection: MongoCollection, log: Log): Promise<void> {
  for (const { keys, drops, unique, sparse } of indexes) {
    // As in Kettle, a collection that is truncated keeps its indexes.
    if (drops && truncates) continue;
    await (drops ? collection.dropIndex(indexKeys(keys)) : collection.createIndex(indexKeys(keys), { unique, sparse }));
    log.basic(`${drops ? 'Dropped' : 'Created'} the index on ${keys}.`);
  }
}

export default defineStep({
  type: 'MongoDbOutput',
  name: 'MongoDB output',
  kind: 'sink',
  summary:
    'Inserts, replaces or modifies documents, and then creates or drops indexes. A rejected row gets the error code `MongoDbOutput`.',
  differences: [
    writeConcernDifference,
    'After a lost connection, an update such as `$inc` or `$push` fails the step. Kettle sends it again, and may apply it twice.',
  ],
  settings: leading(schema, [...addressKeys, 'truncates', 'updates', 'upserts', 'updatesMany', 'modifies']),
  packages,
  effects: (settings) => [writesUrl(collectionUrl(settings))],
  flow: fromSettings,
  keepsLazy: true,
  verify(settings) {
    verifyServer(settings);
    if (!settings.fields.length) throw new Error('The step has no document fields.');
    verifyFields(settings.fields, modeOf(settings));
    for (const { keys } of settings.indexes) indexKeys(keys);
  },
  start: async ({ settings, step }) => new (await loadWrites()).MongoWriter(settings, step, 'MongoDbOutput'),
  async create({ settings, input, started: writer, step }) {
    const { inserter, updater, updaterByPolicy, deletion } = await loadWrites();
    const mode = modeOf(settings);
    const hasPolicy =
      mode === 'modify' && settings.fields.some(({ isMatched, policy }) => !isMatched && policy !== 'Insert&Update');
    const size = hasPolicy ? 1 : Math.max(settings.batchSize, 1);
    function writeMaker(): WriteMaker {
      if (hasPolicy) return updaterByPolicy(settings, input, writer.collection);
      return mode === 'insert' ? inserter(settings.fields, input) : updater(settings, input, mode === 'modify');
    }

    // Without rows, the indexes are still applied, so the fields are not looked for before the first row.
    let writeOf: WriteMaker | undefined;
    return {
      async batch(rows: Row[]) {
        if (!writeOf) {
          writeOf = writeMaker();
          if (settings.truncates) await writer.send([deletion(rows[0], {})]);
        }
        await writer.writeRows(rows, size, writeOf);
        step.counters.output += rows.length;
      },
      end: () => applyIndexes(settings, writer.collection, step.log),
    };
  },
});
