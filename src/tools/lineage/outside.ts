// Follows what a step or entry reads and writes outside its rows.
import { dialectNameOf } from '../../database/dialects.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import type { Effect, TableAction, TableColumns } from '../../sdk/effects.js';
import { namesOf } from '../../values/names.js';
import type { Dataset, Datasets } from './datasets.js';
import { linksAs, linkTo, type Link, type StepNodes } from './graph.js';
import { traceSql } from './sql-statements.js';
import { allFields, among, everythingIn, fieldAt, fieldIn, type Stream, type TracedField } from './streams.js';

export interface OutsideContext {
  step: StepNodes;
  datasets: Datasets;
  files: FileSystem;
  /** The input fields that it looks at, in the order of its settings, and the rows that it gets. */
  read: Stream;
  /** Whether the files and URLs that it uses hold its fields, as those of a source or a sink do. */
  holdsFields: 'read' | 'write' | undefined;
  hasErrorHop?: boolean;
}

/** What a step takes from outside. */
export interface Intake {
  /** The new fields that its effects name. */
  fields: TracedField[];
  /** The result of its query. */
  result?: Stream;
  /** The files and URLs whose columns become its new fields. */
  sources: Dataset[];
  /** What any new field may be made from. */
  unknown: Link[];
  /** What decides which rows it finds. */
  rows: Link[];
}

const NOUNS = { table: 'table', file: 'file', url: 'URL' };

export function traceEffects(effects: readonly Effect[], context: OutsideContext): Intake {
  const { step, read } = context;
  const intake: Intake = { fields: [], sources: [], unknown: [], rows: [] };
  const unknown = (reason: string): number => intake.unknown.push(...step.unknown(reason, allFields(read)));
  const changed: Dataset[] = [];

  for (const effect of effects) {
    if ('connection' in effect) {
      const connection = step.graph.shared({ kind: 'connection', name: effect.connection.name });
      step.uses(effect.action === 'read' ? 'read' : 'write', connection);
    }
    if (effect.kind === 'code') unknown('It runs a script.');
    if (effect.kind === 'program') {
      if (effect.name) step.uses('read', step.graph.shared({ kind: 'program', name: effect.name }));
      unknown('It runs a program.');
    }
    // What asks the server once, with no SQL of the user's, only looks at the catalogue or a sequence.
    if (effect.kind === 'sql' && effect.sql === undefined && !effect.once) unknown('Only the run knows its SQL.');
    if (effect.kind === 'sql' && effect.sql !== undefined) traceStatements(effect, effect.sql, intake, context);
    if (effect.kind !== 'table' && effect.kind !== 'file' && effect.kind !== 'url') continue;

    const action = effect.action === 'read' ? 'read' : 'write';
    const dataset = datasetOf(effect, context);
    if (!dataset) {
      const links = step.unknown(`Only the run knows which ${NOUNS[effect.kind]} it ${action}s.`, allFields(read));
      if (action === 'read') intake.unknown.push(...links);
    } else if (effect.kind === 'table' && effect.columns) {
      traceColumns(dataset, effect.action, effect.columns, intake, context);
    } else if (effect.kind === 'table' || context.holdsFields !== action) {
      if (action === 'write') changed.push(dataset);
      else intake.unknown.push(...linksAs('unknown', allFields(dataset.read(step))));
    } else if (action === 'read') {
      intake.rows.push(...dataset.read(step).rows);
      intake.sources.push(dataset);
    } else {
      dataset.write(step, read.rows);
      context.datasets.writeByName(dataset, step, read);
      if (!read.others) dataset.listings.write.push(read.fields.map(({ name }) => name));
    }
  }
  for (const dataset of changed) {
    // What is loaded into a table may replace its rows, or be ignored because of them.
    const isLoaded = dataset.kind === 'table' && intake.unknown.length > 0;
    const from = linksAs('unknown', [...allFields(read), ...(isLoaded ? dataset.any : [])]);
    dataset.write(step, [...read.rows, ...from, ...intake.unknown]);
  }
  return intake;
}

/** For a step that goes on when a table refuses a row. Any column may have a constraint. */
function refusalsBy(table: Dataset, { step, read }: OutsideContext): Link[] {
  const refusals = step.unknown("The table's constraints decide which rows it takes.", [
    ...allFields(read),
    ...table.any,
  ]);
  table.write(step, refusals);
  return refusals;
}

function datasetOf(effect: Effect, { datasets, files }: OutsideContext): Dataset | undefined {
  if (effect.kind === 'table' && effect.table) return datasets.table(effect.connection, effect.schema, effect.table);
  if (effect.kind === 'url' && effect.name) return datasets.url(effect.name);
  const name = effect.kind === 'file' && (effect.name ?? effect.pattern);
  return name ? datasets.file(name, files) : undefined;
}

function traceStatements(
  { connection, action }: Extract<Effect, { kind: 'sql' }>,
  sql: string,
  intake: Intake,
  context: OutsideContext,
): void {
  const { step, datasets, read, hasErrorHop } = context;
  // A question mark in quotes may be filled in too, and the parser does not count it.
  const isPasted = action === 'write' && sql.match(/'[^']*'/g)?.some((text) => text.includes('?'));
  const anyField = linksAs('unknown', allFields(read));
  const parameter = (index: number): Link[] =>
    index < read.fields.length && !isPasted ? fieldAt(read, index) : anyField;
  const tables = new Set<Dataset>();
  function table(schema: string, name: string): Dataset {
    const named = datasets.table(connection, schema, name);
    tables.add(named);
    return named;
  }
  const namesByText = /^(MySQL|SQLite)$/.test(dialectNameOf(connection) ?? '');
  const result = traceSql(sql, { step, table, parameter, namesByText }, datasets, [
    ...read.rows,
    ...(isPasted ? anyField : []),
  ]);
  intake.rows.push(...result.rows);
  if (action === 'read') intake.result = result;
  else intake.unknown.push(...linksAs('unknown', everythingIn(result)));
  if (action === 'write' && hasErrorHop)
    for (const each of tables) if (each.isWritten) intake.rows.push(...refusalsBy(each, context));
}

function traceColumns(
  table: Dataset,
  action: TableAction,
  columns: TableColumns,
  intake: Intake,
  context: OutsideContext,
): void {
  const { step, datasets, read, hasErrorHop } = context;
  const { keys = [], writes = [], returns = [], technicalKey } = columns;
  const match = matchIn(table, columns, context);
  if (action === 'read' || returns.length) step.uses('read', table.id);
  intake.rows.push(...match);
  for (const { column, field } of returns)
    intake.fields.push({ name: field, links: [...linkTo(table.column(column)), ...match] });
  if (action === 'read') return;

  // A field that is neither a key nor a value tells the step what to do with its row.
  const isUsed = among(writes === 'all' ? namesOf(read.fields) : [...keys, ...writes].map(({ field }) => field));
  const steering = read.fields.filter(({ name }) => !isUsed(name)).flatMap(({ links }) => links);
  table.write(step, [...read.rows, ...match, ...steering]);
  if (technicalKey && !returns.length)
    intake.fields.push({
      name: technicalKey.column,
      links: step.unknown('A counter of the table gives the key.', table.any),
    });
  const skipsOrReplaces = action !== 'insert' && !keys.length;
  if (hasErrorHop || skipsOrReplaces) intake.rows.push(...refusalsBy(table, context));
  if (writes === 'all') datasets.writeByName(table, step, read);
  else for (const { column, field } of writes) table.writeColumn(step, column, field ? fieldIn(read, field) : []);
}

/** What decides which of a table's rows a step finds. */
function matchIn(table: Dataset, { keys = [], returns = [], orderBy }: TableColumns, context: OutsideContext): Link[] {
  const { step, datasets, read } = context;
  const sorting = { step, table: () => table, parameter: () => [] };
  return linksAs('influence', [
    ...keys.flatMap(({ column, field }) => [...linkTo(table.column(column)), ...(field ? fieldIn(read, field) : [])]),
    ...(keys.length || returns.length ? linkTo(table.rows) : []),
    ...(orderBy ? traceSql(`SELECT 1 FROM t ORDER BY ${orderBy}`, sorting, datasets, []).rows : []),
  ]);
}
