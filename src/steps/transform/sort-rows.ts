import { rowWriter } from '../../formats/delimited/row-writer.js';
import { RecordSorter } from '../../io/spill/record-sorter.js';
import { orderOf, RowSorter, sortEncoder } from '../../io/spill/row-sorter.js';
import { rowsInOrder } from '../../io/spill/sort-records.js';
import { defineStep, fieldName, flag, fromSettings, integer, list, type SettingsOf } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { materialized } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import type { Names } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { changeDetector, columnsNamed } from '../shared/rows/columns.js';
import { expandRows } from '../shared/rows/put-rows.js';
import { spillFolder, spillTuning, storageOf } from '../shared/rows/storage.js';

const keySettings = {
  name: fieldName('name', { label: 'Fieldname', inject: 'NAME' }),
  ascending: flag('ascending', { label: 'Ascending', inject: 'SORT_ASCENDING' }),
  // Despite its name, Kettle's injection key IGNORE_CASE turns case sensitivity on.
  caseSensitive: flag('case_sensitive', { label: 'Case sensitive compare', default: true, inject: 'IGNORE_CASE' }),
  usesCollator: flag('collator_enabled', { label: 'Sort based on current locale', inject: 'COLLATOR_ENABLED' }),
  strength: integer('collator_strength', {
    label: 'Collator Strength',
    about:
      'At 0, only the letters are compared. Level 1 adds accents, blanks and hyphens, level 2 adds case, and level 3 compares everything.',
    default: 2,
    inject: 'COLLATOR_STRENGTH',
    suggestions: ['0', '1', '2', '3'],
    choiceLabels: { 0: 'Primary', 1: 'Secondary', 2: 'Tertiary', 3: 'Identical' },
  }),
  isPresorted: flag('presorted', {
    label: 'Presorted',
    about: 'The input is already sorted on this field, so only neighbouring rows with the same value are sorted.',
    inject: 'PRESORTED',
  }),
};

/** Marks a key field with its sort order, which later steps use when they compare it. */
const withSortOrder = (layout: Layout, key: SettingsOf<typeof keySettings>): Layout =>
  layout.change(key.name, (field) => ({
    ...materialized(field),
    descending: !key.ascending,
    caseInsensitive: !key.caseSensitive,
    collation: key.usesCollator ? key.strength : -1,
  }));

/** Converts the keys that are lazy. The other fields stay as they are. */
function keyMaterializer(input: Layout, keys: Names): (row: Row) => void {
  const named = new Set(keys.map(({ name }) => input.find(name).index));
  const lazy = input.columns.filter(({ index, field }) => field.lazy && named.has(index));
  const readers = lazy.map((column) => column.reader());
  return (row) => {
    for (let i = 0; i < lazy.length; i++) row[lazy[i].index] = readers[i](row);
  };
}

export default defineStep({
  type: 'SortRows',
  name: 'Sort rows',
  kind: 'aggregate',
  traits: ['sorts', 'restarts with each batch', 'has independent copies'],
  summary: 'Sorts rows. Rows with equal keys keep their order.',
  settings: {
    keys: list('fields/field', keySettings, {
      label: 'Fields',
      getFields: { ...inputNames, sets: { ascending: true } },
    }),
    unique: flag('unique_rows', {
      label: 'Only pass unique rows (verifies keys only)',
      about: 'Keeps only the first row with each key.',
      inject: 'ONLY_PASS_UNIQUE_ROWS',
    }),
    folder: spillFolder('Sort directory', 'SORT_DIRECTORY'),
    prefix: spillTuning('prefix', 'TMP-file prefix', 'SORT_FILE_PREFIX'),
    size: spillTuning('sort_size', 'Sort size (rows in memory)', 'SORT_SIZE_ROWS'),
    freeMemory: spillTuning('free_memory', 'Free memory threshold (in %)', 'FREE_MEMORY_TRESHOLD'),
    compresses: spillTuning('compress', 'Compress TMP Files', 'COMPRESS_TEMP_FILES'),
  },
  flow: fromSettings,
  keepsLazy: true,
  waitsFor: ({ keys }) => (keys.some((key) => key.isPresorted) ? [] : 'input'),
  layout: ({ settings, input }) => settings.keys.reduce(withSortOrder, input),
  // A line is quicker to store and to fetch than its row, so rows that are only written are written first.
  prepare: ({ step }) => step.nextLines,
  encoder({ settings, input, output, plan: lines }) {
    const materializeKeys = keyMaterializer(input, settings.keys);
    const encode = sortEncoder(columnsNamed(output, settings.keys), lines && attempt(() => rowWriter(lines, output)));
    return (rows) => {
      for (let i = 0; i < rows.length; i++) materializeKeys(rows[i]);
      return encode(rows);
    };
  },
  decoder({ settings, output, step }) {
    const order = orderOf(columnsNamed(output, settings.keys), settings.unique);
    return (piece) => {
      for (const row of rowsInOrder(piece, order)) step.put(row);
    };
  },
  create({ settings, input, output, step }) {
    const storage = storageOf(step, settings.folder);
    const keys = columnsNamed(output, settings.keys);
    const presorted = settings.keys.filter((key) => key.isPresorted);
    if (!presorted.length) {
      const sorter = new RecordSorter(storage, orderOf(keys, settings.unique));
      return {
        write: (records: Uint8Array) => sorter.add(records),
        end: () => step.sendChunks(sorter.drain(), undefined),
      };
    }

    const sorter = new RowSorter(storage, keys, settings.unique);
    const materializeKeys = keyMaterializer(input, settings.keys);
    const hasChanged = changeDetector(columnsNamed(input.materialized(), presorted));
    let startsBlock = false;

    function* endBlock(next: Row): Generator<Row> {
      yield* sorter.drain();
      sorter.add(next);
    }

    return {
      batch: expandRows(step, (row) => {
        materializeKeys(row);
        // As in Kettle, every block after the first has at least two rows. That changes nothing if the input is presorted.
        startsBlock = hasChanged(row) && !startsBlock;
        if (startsBlock) return endBlock(row);
        sorter.add(row);
        return undefined;
      }),
      end: () => step.send(sorter.drain()),
    };
  },
});
