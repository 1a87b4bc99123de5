import { rowDecoder, writeCell, type RowFormat } from '../../../database/cells.js';
import type { Key } from '../../../database/change-log.js';
import type { StepCopy } from '../../../engine/step-copy.js';
import { tuning } from '../../../files/tuning.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { field } from '../../../values/field.js';
import { Layout, nullRow, picker } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { withAdvice, type Capture, type CaptureSettings } from './capture.js';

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
    const rows: Row[] = [];
    decode(cells.take(), (row) => rows.push(row));
    return rows;
  };
}

/**
 * Puts out what the table has now under each key that the log names, which gives the same target however often it is
 * repeated. Rows come from queries, so they are whole, and typed as by Table input.
 */
export async function sendChanges(step: StepCopy, settings: CaptureSettings, capture: Capture): Promise<void> {
  const { database, table, log, position } = capture;
  const replacesRows = settings.replacement !== 'N';
  const { format } = await database.query(`SELECT * FROM ${table} WHERE 1 = 0`);
  step.announce(new Layout(format.fields).add(field(settings.flagField, 'String')));
  const places = log.keyColumns.map((name) => format.columns.findIndex((column) => column.name === name));
  if (places.includes(-1)) throw new Error(`The primary key of ${table} has an invisible column.`);
  const [decodeRows, decodeKeys, keyOf] = [rowDecoder(format), keyDecoder(format, places), picker(places)];
  const bindKey = database.binder(new Layout(places.map((place) => format.fields[place])).columns);
  const [open, close] = database.dialect.quotes;
  const keyList = log.keyColumns.map((name) => open + name.replaceAll(close, close + close) + close).join();
  const flag = replacesRows ? 'new' : 'changed';

  function deletion(key: Row): Row {
    const row = nullRow(format.fields.length + 1).fill('deleted', -1);
    for (let part = 0; part < places.length; part++) row[places[part]] = key[part];
    return row;
  }

  const sendRows = (where: string, deletesFirst: boolean): Promise<void> =>
    database.stream({ sql: `SELECT * FROM ${table}${where}` }, step.signal, async (columns, pieces) => {
      if (JSON.stringify(columns) !== JSON.stringify(format.columns))
        throw new Error(`${table} was altered during the run.`);
      for await (const piece of pieces) {
        const rows: Row[] = [];
        decodeRows(piece, (row) => (row.push(flag), rows.push(row)));
        step.counters.input += rows.length;
        if (deletesFirst) await step.send(rows.map((row) => deletion(keyOf(row))));
        await step.send(rows);
      }
    });

  async function missing(keys: Row[], where: string): Promise<Row[]> {
    const textOf = (key: Row): string => JSON.stringify(bindKey(key));
    const present = new Set((await database.query(`SELECT ${keyList} FROM ${table}${where}`)).rows.map(textOf));
    return keys.filter((key) => !present.has(textOf(key)));
  }

  const pending = new Map<string, Key>();
  async function sendPending(): Promise<void> {
    if (!pending.size) return;
    const where = ` WHERE (${keyList}) IN (${log.list([...pending.values()])})`;
    const keys = decodeKeys(pending.values());
    pending.clear();
    await step.send((replacesRows ? keys : await missing(keys, where)).map(deletion));
    await sendRows(where, false);
  }

  // The log's end is fixed before any row is read, so whatever changes meanwhile is in the next run's part.
  const reached = await log
    .read(position.mark, async (keys) => {
      for (const key of keys) {
        pending.set(JSON.stringify(key), key);
        if (pending.size >= tuning.databaseBatchRows) await sendPending();
      }
    })
    .catch((error: unknown) => {
      throw withAdvice(error, settings);
    });
  await sendPending();
  if (!position.isLoaded) await sendRows('', replacesRows);
  capture.reached = reached;
}
