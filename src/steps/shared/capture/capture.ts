import { createHash } from 'node:crypto';
import { ChangesLost, type ChangeLog, type ChangeSource, type Mark } from '../../../database/change-log.js';
import { Database } from '../../../database/database.js';
import { requireDialect } from '../../../database/dialects.js';
import { choice, connection, expanded, flag, Stopped, text, type SettingsOf, type Step } from '../../../sdk/index.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { messageOf } from '../../../values/errors.js';
import { changeAdaptersOf, noteReplacedRows } from '../replaced-rows.js';
import { holdingChanges } from './held-changes.js';
import { PositionRow, type Position } from './position.js';
import { startReader } from './readers.js';

export const captureSettings = {
  connection: connection('connection'),
  schema: expanded('schema'),
  table: expanded('table'),
  name: expanded('capture_name', { about: 'Names the saved position. No other reader of the server may have it.' }),
  positionConnection: connection('position_connection', { about: 'Where the position is kept: usually the target.' }),
  positionTable: expanded('position_table', { default: 'samovar_positions', about: 'It is created if missing.' }),
  loadsFirst: flag('initial_load', { default: true, about: 'Whether the first run puts out every row.' }),
  flagField: text('flag_field', { default: 'flagfield' }),
  replacement: choice('replace_rows', ['', 'Y', 'N'], {
    about: 'With N, a row that exists comes once, as "changed". Otherwise it comes as "deleted" and then "new".',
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
  /** Says that every change up to a place has been put out. */
  reached(mark: Mark): void;
}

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

/** The step's connection is its own even with unique connections, since it reads from a snapshot. */
async function openSource(step: Step, connection: ConnectionDefinition): Promise<Database> {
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
    // Saved before the load: if that is cut short, the rows that it wrote may be deleted from the source meanwhile.
    await row.save(position, signal);
  }
  if (position.shape !== shape)
    throw withAdvice(new ChangesLost(`${table} has been altered or replaced since its first load.`), settings);

  function reached(mark: Mark): void {
    reader.save = async (holder, saving) => {
      await row.save({ mark, shape, isLoaded: true }, saving);
      // The next run does this too, so a connection that was lost during a long job costs nothing.
      await log.release?.(holder, mark).catch((error: unknown) => step.log.basic(messageOf(error)));
    };
  }
  return { database, table, log, position, sent, reached };
}
