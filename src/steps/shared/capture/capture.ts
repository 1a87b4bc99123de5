import { createHash } from 'node:crypto';
import { ChangesLost, type ChangeLog, type ChangeSource, type Bookmark } from '../../../database/change-log.js';
import { Database } from '../../../database/database.js';
import { requireDialect } from '../../../database/dialects.js';
import {
  choice,
  connection,
  expanded,
  flag,
  newField,
  runsSql,
  Stopped,
  type Effect,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { messageOf } from '../../../values/errors.js';
import { changeAdaptersOf, noteReplacedRows } from '../replaced-rows.js';
import { holdingChanges } from './held-changes.js';
import { PositionRow, type Position } from './position.js';
import { startReader } from './readers.js';

export const captureSettings = {
  connection: connection('connection', { label: 'Source connection' }),
  schema: expanded('schema', { label: 'Source schema', names: 'schema' }),
  table: expanded('table', { label: 'Source table', names: 'table' }),
  name: expanded('capture_name', {
    label: 'Capture name',
    about: 'The name of the saved position. No other step that reads from this server may use the same name.',
  }),
  positionConnection: connection('position_connection', {
    label: 'Position connection',
    about: 'The database that keeps the position. This is usually the target.',
  }),
  positionTable: expanded('position_table', {
    label: 'Position table',
    default: 'samovar_positions',
    about: 'The table is created if it is missing.',
  }),
  loadsFirst: flag('initial_load', {
    label: 'Initial load',
    default: true,
    about: 'The first run puts out every row of the table.',
  }),
  flagField: newField('flag_field', {
    label: 'Flag field',
    default: 'flagfield',
    about: 'The new field that holds "new", "changed" or "deleted".',
  }),
  replacement: choice('replace_rows', ['', 'Y', 'N'], {
    label: 'Replace rows',
    about:
      'With N, a row that still exists is put out once, as "changed". Otherwise it is put out as "deleted" and then as "new".',
    choiceLabels: { '': 'Default', Y: 'Yes', N: 'No' },
  }),
};

export type CaptureSettings = SettingsOf<typeof captureSettings>;

export interface Capture {
  database: Database;
  table: string;
  log: ChangeLog;
  position: Position;
  /** What has been put out so far. */
  sent: { hasDeletions: boolean };
  /** Called when every change up to a bookmark has been put out. */
  reached(mark: Bookmark): void;
}

/** The table is read from one snapshot, so the batches of other steps cannot affect what it reads. */
export const captureEffects = ({ connection, schema, table, positionConnection }: CaptureSettings): Effect[] => [
  runsSql('read', connection, { sql: `SELECT * FROM ${schema ? `${schema}.` : ''}${table}`, once: true }),
  runsSql('write', positionConnection, { once: true }),
];

export function verifyCapture({ connection, name, table }: CaptureSettings, dialect: 'PostgreSQL' | 'MySQL'): void {
  requireDialect(connection, dialect);
  if (!table) throw new Error('No table is named.');
  if (!/^[a-z\d_]{1,50}$|\$\{|%%/.test(name))
    throw new Error('The capture_name must be 1 to 50 lower-case letters, digits and underscores.');
}

export function withAdvice(error: unknown, { name, positionTable }: CaptureSettings): unknown {
  if (!(error instanceof ChangesLost)) return error;
  const advice = `To start over, empty the target and delete the row "${name}" of ${positionTable}.`;
  return new Error(`${error.message} ${advice}`, { cause: error });
}

/** The step has its own connection even with unique connections, since it reads from a snapshot. */
export async function openSource(step: Step, connection: ConnectionDefinition): Promise<Database> {
  const database = await Database.open(connection);
  const cancel = (): void => void database.cancel(new Stopped());
  step.signal.addEventListener('abort', cancel);
  step.onClose(() => database.close());
  step.signal.throwIfAborted();
  return database;
}

export async function startCapture(
  step: Step,
  settings: CaptureSettings,
  openLog: (source: ChangeSource) => Promise<ChangeLog>,
): Promise<Capture> {
  const { signal } = step;
  if (!settings.replacement) noteReplacedRows(step.run, step.name);
  const sent = { step, hasDeletions: false };
  if (settings.replacement === 'N') changeAdaptersOf(step.run).push((...writer) => holdingChanges(sent, ...writer));
  if (step.copies > 1) throw new Error('The step cannot run in several copies.');
  const database = await openSource(step, settings.connection);
  const table = database.names.table(settings.schema, settings.table);
  const log = await openLog({ database, table, name: `samovar_${settings.name}`, signal });
  if (!log.keyColumns.length) throw new Error(`${table} has no primary key.`);
  const reader = await startReader(step, settings.connection, settings.name, log);

  const row = new PositionRow(settings.positionConnection, settings.positionTable, settings.name);
  const shape = createHash('sha256').update(log.shape).digest('hex').slice(0, 16);
  let position = await row.read(signal);
  if (!position) {
    position = { mark: await log.begin(), shape, isLoaded: !settings.loadsFirst };
    // This is saved before the load. If the load is cut short, rows that it wrote may be deleted from the source before
    // the next run.
    await row.save(position, signal);
  }
  if (position.shape !== shape)
    throw withAdvice(new ChangesLost(`${table} has been altered or replaced since its first load.`), settings);

  function reached(mark: Bookmark): void {
    reader.save = async (holder, saving) => {
      await row.save({ mark, shape, isLoaded: true }, saving);
      // The next run releases the log too, so it does no harm if the connection was lost during a long job.
      await log.release?.(holder, mark).catch((error: unknown) => step.log.basic(messageOf(error)));
    };
  }
  return { database, table, log, position, sent, reached };
}
