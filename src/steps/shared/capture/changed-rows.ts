import { rowDecoder, writeCell, type RowFormat } from '../../../database/encoding/cells.js';
import type { Key } from '../../../database/change-log.js';
import type { Step } from '../../../sdk/index.js';
import type { Storage } from '../../../io/spill/budget.js';
import { keyOf } from '../../../io/spill/records.js';
import { RowList } from '../../../io/spill/row-list.js';
import { RowMap } from '../../../io/spill/row-map.js';
import { tuning } from '../../../io/tuning.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { field } from '../../../values/field.js';
import { Layout, nullRow } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { storageOf } from '../rows/storage.js';
import { openSource, withAdvice, type Capture, type CaptureSettings } from './capture.js';
import { batchesOf } from './batches.js';

/** Makes a function that turns the texts of keys into values, with the same decoder as for the table's rows. */
function keyDecoder({ columns, fields }: RowFormat, keyIndexes: readonly number[]): (keys: Iterable<Key>) => Row[] {
  const decode = rowDecoder({
    framing: 'packed',
    columns: keyIndexes.map((index) => ({
      ...columns[index],
      textFormat: columns[index].textFormat === 'bytea' ? 'bytea' : 'hex',
    })),
    fields: keyIndexes.map((index) => fields[index]),
  });
  const cells = new ByteWriter();
  return (keys) => {
    for (const key of keys) for (const part of key) writeCell(part, cells);
    return rowsOf(decode, cells.take());
  };
}

function rowsOf(decode: ReturnType<typeof rowDecoder>, chunk: Buffer): Row[] {
  const rows: Row[] = [];
  decode(chunk, (row) => rows.push(row));
  return rows;
}

/** Makes a function that tells, for each row of a chunk, whether its key is new. Keys are compared as bytes. */
function firstOccurrences(
  format: RowFormat,
  keyIndexes: readonly number[],
  storage: Storage,
): (chunk: Buffer) => boolean[] {
  const fields = format.fields.map(({ name }, i) => field(name, keyIndexes.includes(i) ? 'Binary' : 'String'));
  const columns = format.columns.map((column) => ({ ...column, textFormat: undefined }));
  const decode = rowDecoder(
    { ...format, columns, fields },
    fields.map(() => true),
  );
  const seen = new RowMap(storage, keyOf(keyIndexes.map((index) => new Layout(fields).columns[index])));
  return (chunk) => rowsOf(decode, chunk).map((row) => seen.add(row));
}

/**
 * For a dry run, which may keep no position: puts out every row of the table as if it had changed. A row's deletion comes
 * right before it, so that the first few rows are a whole sample.
 */
export async function sendTable(step: Step, settings: CaptureSettings): Promise<void> {
  const database = await openSource(step, settings.connection);
  const flags = settings.replacement === 'N' ? ['changed'] : ['deleted', 'new'];
  const sql = `SELECT * FROM ${database.names.table(settings.schema, settings.table)}`;
  await database.stream({ sql }, step.signal, async (columns, chunks) => {
    const format = database.format(columns);
    step.announce(new Layout(format.fields).add(field(settings.flagField, 'String')));
    const decode = rowDecoder(format);
    for await (const chunk of chunks)
      await step.send(rowsOf(decode, chunk).flatMap((row) => flags.map((flag) => [...row, flag])));
  });
}

/**
 * For each key that the log names, puts out what one snapshot of the table has. Repeating that gives the same target.
 * All deletions come before the first row, so a unique value is free before it is used again.
 */
export async function sendChanges(step: Step, settings: CaptureSettings, capture: Capture): Promise<void> {
  const { database, table, log, position } = capture;
  const replacesRows = settings.replacement !== 'N';
  const { format } = await database.query(`SELECT * FROM ${table} WHERE 1 = 0`);
  step.announce(new Layout(format.fields).add(field(settings.flagField, 'String')));
  const keyIndexes = log.keyColumns.map((name) => format.columns.findIndex((column) => column.name === name));
  if (keyIndexes.includes(-1)) throw new Error(`The primary key of ${table} has an invisible column.`);

  const decodeRows = rowDecoder(format);
  const decodeKeys = keyDecoder(format, keyIndexes);
  const bindKey = database.binder(new Layout(keyIndexes.map((index) => format.fields[index])).columns);
  const [open, close] = database.dialect.quotes;
  const keyList = log.keyColumns.map((name) => open + name.replaceAll(close, close + close) + close).join();
  const whereKeyIn = (batch: Key[]): string => ` WHERE (${keyList}) IN (${log.list(batch)})`;
  const batchSize = Math.min(tuning.databaseBatchRows, log.maxKeys ?? Infinity);
  const storage = storageOf(step);

  function deletion(key: Row): Row {
    const row = nullRow(format.fields.length + 1).fill('deleted', -1);
    for (let part = 0; part < keyIndexes.length; part++) row[keyIndexes[part]] = key[part];
    return row;
  }

  async function sendDeletions(batch: Key[]): Promise<void> {
    const keys = decodeKeys(batch);
    if (replacesRows) return step.send(keys.map(deletion));
    const textOf = (key: Row): string => JSON.stringify(bindKey(key));
    const present = new Set(
      (await database.query(`SELECT ${keyList} FROM ${table}${whereKeyIn(batch)}`)).rows.map(textOf),
    );
    const gone = keys.filter((key) => !present.has(textOf(key)));
    capture.sent.hasDeletions ||= gone.length > 0;
    await step.send(gone.map(deletion));
  }

  const deleteEveryKey = (): Promise<void> =>
    database.stream({ sql: `SELECT ${keyList} FROM ${table}` }, step.signal, async (columns, chunks) => {
      const decode = rowDecoder(database.format(columns));
      for await (const chunk of chunks) await step.send(rowsOf(decode, chunk).map(deletion));
    });

  const sendRows = (where: string, areWanted?: (chunk: Buffer) => boolean[]): Promise<void> =>
    database.stream({ sql: `SELECT * FROM ${table}${where}` }, step.signal, async (columns, chunks) => {
      if (JSON.stringify(columns) !== JSON.stringify(format.columns))
        throw new Error(`${table} was altered during the run.`);
      for await (const chunk of chunks) {
        const wanted = areWanted?.(chunk);
        const rows = rowsOf(decodeRows, chunk).filter((_, i) => !wanted || wanted[i]);
        for (const row of rows) row.push(replacesRows ? 'new' : 'changed');
        step.counters.input += rows.length;
        await step.send(rows);
      }
    });

  const keys = new RowList(storage);
  const known = new RowMap(storage, keyOf(new Layout(log.keyColumns.map((name) => field(name, 'String'))).columns));
  const { mark, needsReload } = await log
    .read(position.mark, (key) => known.add(key) && keys.add(key))
    .catch((error: unknown) => {
      throw withAdvice(error, settings);
    });
  known.clear();
  if (needsReload) step.log.basic(`${table} may have changed without a trace in the log, so all its rows are put out.`);

  const batches = (): Iterable<Key[]> => batchesOf(keys, batchSize) as Iterable<Key[]>;
  for (const batch of batches()) await sendDeletions(batch);
  if (needsReload || !position.isLoaded) {
    if (replacesRows) await deleteEveryKey();
    await sendRows('');
  } else {
    // Two keys of the log find the same row if the server takes them to be equal, as it may do with "a" and "A".
    const areFirst = keys.size > batchSize ? firstOccurrences(format, keyIndexes, storage) : undefined;
    for (const batch of batches()) await sendRows(whereKeyIn(batch), areFirst);
  }
  capture.reached(mark);
}
