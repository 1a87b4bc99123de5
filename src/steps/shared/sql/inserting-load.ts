// The bulk loaders that need a vendor's program or protocol in Kettle. samovar loads their rows as Table output would.
import { Table } from '../../../database/batch/table.js';
import type { Slot } from '../../../database/batch/terms.js';
import { insertInto } from '../../../database/batch/write.js';
import type { Database } from '../../../database/database.js';
import { tuning } from '../../../io/tuning.js';
import {
  fieldName,
  list,
  required,
  text,
  type Processor,
  type Schema,
  type Setting,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { messageOf, UnsupportedError } from '../../../values/errors.js';
import { formatter } from '../../../values/format.js';
import type { Column } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { isRowError } from '../database/row-errors.js';
import { counting, oneTask, tableWork } from '../database/table-work.js';
import { FileSeries } from '../file-series.js';

export const insertsDifference = 'The rows are sent as batches of INSERT statements, over the connection itself.';

/** A setting of the vendor's loader, which inserts do not need. */
export const loaderOnly = (tag: string, label: string): Setting<string> =>
  text(tag, { label, about: 'It has no effect, since the rows are inserted.' });

const mappingSettings = {
  column: required(text('stream_name', { label: 'Table field', names: 'column' })),
  name: fieldName('field_name', { label: 'Stream field' }),
};

export const mappingList = <More extends Schema>(more: More): Setting<SettingsOf<typeof mappingSettings & More>[]> =>
  required(
    list(
      'mapping',
      { ...mappingSettings, ...more },
      { label: 'Fields to load', getFields: { from: 'input', name: ['stream_name', 'field_name'] } },
    ),
  );

/** Unlike Table output, a loader does not round a Number to its field's precision. */
export const loadedSlot = ({ index, field }: Column, isDateOnly = false): Slot => ({
  index,
  field: { ...field, precision: isDateOnly ? 1 : -1 },
});

export interface InsertingLoad {
  schema: string;
  table: string;
  columns: [column: string, slot: Slot][];
  /** With 0, it commits only at the end. */
  commitSize: number;
  /** Runs once for all copies, in the transaction of the first rows. It gets the table's name as SQL. */
  prepare?: (table: string) => Promise<unknown>;
  /** How many rows the table may refuse before the step fails. */
  mostRefused: number;
  /** The file that gets the refused rows, or ''. */
  refusedFile?: string;
  /** The text that the vendor's loader would take for null, or ''. */
  nullText?: string;
}

const MAX_WARNINGS = 20;

export function insertingLoad(step: Step, database: Database, load: InsertingLoad): Processor {
  const { schema, table, columns, commitSize, prepare, mostRefused, refusedFile = '', nullText } = load;
  const finish = counting(step, 'output');
  const file = new FileSeries(step, { encoding: 'UTF-8', nextName: () => refusedFile, onOpen: () => undefined });
  const cells = columns.map(([, { index, field }]) => {
    const format = formatter(field);
    return (row: Row): string => `"${(format(row[index]) ?? '').replaceAll('"', '""')}"`;
  });
  const refusedLines: string[] = [];
  let refused = 0;

  async function prepareOnce(): Promise<void> {
    await database.begin();
    await prepare?.(database.names.table(schema, table));
    if (step.copies > 1) await database.commit();
  }

  const insert = oneTask(async () => {
    if (prepare) await step.run.shared(`prepare ${step.name}`, prepareOnce);
    const target = await Table.open(database, schema, table);
    const values = columns.map(([column, slot]) => target.operand(column, slot));
    const decision = { writes: [insertInto(target, values)], finish };
    return { identify: 'unrelated', writes: decision.writes, decide: () => decision };
  });

  return tableWork(step, database, {
    commitSize: commitSize > 0 ? commitSize : Infinity,
    batchRows: tuning.insertBatchRows,
    ignoresFailures: mostRefused > 0,
    fail(row, error) {
      if (!isRowError(error) || ++refused > mostRefused) throw error;
      if (refused <= MAX_WARNINGS)
        step.log.basic(`WARNING: Row ${step.rowNumber()} was not loaded: ${messageOf(error)}`);
      if (refusedFile) refusedLines.push(`${cells.map((cell) => cell(row)).join()}\n`);
      finish(row, row);
    },
    async batch(rows, ...others) {
      if (nullText && rows.some((row) => columns.some(([, { index }]) => row[index] === nullText)))
        throw new UnsupportedError(
          `Loading the text "${nullText}" as null (the setting "null_representation")`,
          'Use Null if before this step.',
        );
      await insert(rows, ...others);
      if (refusedLines.length) await file.write(Buffer.from(refusedLines.splice(0).join('')));
    },
    end() {
      if (refused) step.log.basic(`WARNING: The table refused ${refused} rows.`);
    },
  });
}
