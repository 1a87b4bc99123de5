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
import { withAdvice, type Capture, type CaptureSettings } from './capture.js';
import { batchesOf } from './batches.js';

/** Gives keys' values, through the decoder that reads the table's rows. */
function keyDecoder({ columns, fields }: RowFormat, places: readonly number[]): (keys: Iterable<Key>) => Row[] {
  const decode = rowDecoder({
    framing: 'packed',
    columns: places.map((place) => ({
      ...columns[place],
      spelling: columns[place].spelling === 'bytea' ? 'bytea' : 'hex',
    })),
    fields: places.map((place) => fields[place]),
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

/** Makes what tells, for each row of a chunk, whether its key comes for the first time. Keys are compared as bytes. */
function firstComers(format: RowFormat, places: readonly number[], storage: Storage): (chunk: Buffer) => boolean[] {
  const fields = format.fields.map(({ name }, i) => field(name, places.includes(i) ? 'Binary' : 'String'));
  const columns = format.columns.map((column) => ({ ...column, spelling: undefined }));
  const decode = rowDecoder(
    { ...format, columns, fields },
    fields.map(() => true),
  );
  const seen = new RowMap(storage, keyOf(places.map((place) => new Layout(fields).columns[place])));
  return (chunk) => rowsOf(decode, chunk).map((row) => seen.add(row));
}

/**
 * Puts out what one snapshot of the table has under each key that the log names, which gives the same target however
 * often it is repeated. Every deletion comes before the first row, so a unique value is free before it is used again.
 */
export async function sendChanges(step: Step, settings: CaptureSettings, capture: Capture): Promise<void> {
  const { database, table, log, position } = capture;
  const replacesRows = settings.replacement !== 'N';
  const { format } = await database.query(`SELECT * FROM ${table} WHERE 1 = 0`);
  step.announce(new Layout(format.fields).add(field(settings.flagField, 'String')));
  const places = log.keyColumns.map((name) => format.columns.findIndex((column) => column.name === name));
  if (places.includes(-1)) throw new Error(`The primary key of ${table} has an invisible column.`);
  const decodeRows = rowDecoder(format);
  const decodeKeys = keyDecoder(format, places);
  const bindKey = database.binder(new Layout(places.map((place) => format.fields[place])).columns);
  const [open, close] = database.dialect.quotes;
  const keyList = log.keyColumns.map((name) => open + name.replaceAll(close, close + close) + close).join();
  const among = (lot: Key[]): string => ` WHERE (${keyList}) IN (${log.list(lot)})`;
  const lotSize = Math.min(tuning.databaseBatchRows, log.maxKeys ?? Infinity);
  const storage = storageOf(step);

  function deletion(key: Row): Row {
    const row = nullRow(format.fields.length + 1).fill('deleted', -1);
    for (let part = 0; part < places.length; part++) row[places[part]] = key[part];
    return row;
  }

  async function sendDeletions(lot: Key[]): Promise<void> {
    const keys = decodeKeys(lot);
    if (replacesRows) return step.send(keys.map(deletion));
    const textOf = (key: Row): string => JSON.stringify(bindKey(key));
    const present = new Set((await database.query(`SELECT ${keyList} FROM ${table}${among(lot)}`)).rows.map(textOf));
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

  const lots = (): Iterable<Key[]> => batchesOf(keys, lotSize) as Iterable<Key[]>;
  for (const lot of lots()) await sendDeletions(lot);
  if (needsReload || !position.isLoaded) {
    if (replacesRows) await deleteEveryKey();
    await sendRows('');
  } else {
    // Two keys of the log find one row where the server takes them for equal, as it may "a" and "A".
    const areFirst = keys.size > lotSize ? firstComers(format, places, storage) : undefined;
    for (const lot of lots()) await sendRows(among(lot), areFirst);
  }
  capture.reached(mark);
}
