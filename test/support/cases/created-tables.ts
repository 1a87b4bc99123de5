// Runs a case on the tables that `samovar ddl` creates, in place of its own, and finds the values that they changed.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { activeGraph } from '../../../src/document/transformation.js';
import { inspectFile } from '../../../src/planner/findings/inspect-file.js';
import { ddl } from '../../../src/tools/ddl/ddl.js';
import { createRuntime, rootVariables } from '../../../src/tools/run/launch.js';
import { scratch } from '../files.js';
import { databaseVariables, runCase } from './run-case.js';
import { readSetup } from './tables.js';

/** The steps of a case that add rows to a named table, each with the step that feeds it. */
export async function insertingSteps({ folder, file }) {
  const runtime = createRuntime({});
  const definition = runtime.workspace.load(path.join(folder, file));
  if (definition.kind === 'job') return [];
  const { nodes } = await inspectFile(definition, { runtime, variables: rootVariables() });
  return nodes.flatMap(({ node, effects }) =>
    effects
      .filter(({ table, columns }) => table && columns?.writes?.length && !columns.neverInserts)
      .map((effect) => ({ ...effect, from: activeGraph(definition).hops.find(({ to }) => to === node.name).from })),
  );
}

const withoutTrailingZeros = (text) => (text.includes('.') ? text.replace(/\.?0*$/, '') : text);

/** A row's value and a table's cell, in one form. Servers keep microseconds, and times are in the case's zone. */
function comparable(type, value, timeZone) {
  if (value === null || value === '') return null;
  if (type === 'Boolean') return ['true', 't', '1', 'Y'].includes(String(value));
  if (type === 'Number') return Number(value);
  if (type === 'BigNumber') return withoutTrailingZeros(value);
  if (type !== 'Date' && type !== 'Timestamp') return value;
  const [whole, fraction = ''] = value.replace('Z', '').split('.');
  const local = value.endsWith('Z') ? new Date(`${whole}Z`).toLocaleString('sv', { timeZone }) : whole;
  return `${local}.${fraction.padEnd(6, '0').slice(0, 6)}`;
}

/** A copy of a case in which a text is replaced. */
function edited(testCase, [pattern, replacement]) {
  const folder = scratch();
  cpSync(testCase.folder, folder, { recursive: true });
  const file = path.join(folder, testCase.file);
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacement));
  return { ...testCase, folder };
}

/**
 * `edit` changes the case's file first. `startsWith` is SQL that fills the new tables, and `expected` gives the value that
 * a step means to store for one that it gets.
 */
export async function runOnCreatedTables(
  given,
  createDatabase,
  { edit = undefined, startsWith = '', expected = (type, value) => value } = {},
) {
  const testCase = edit ? edited(given, edit) : given;
  const { folder, file, spec } = testCase;
  const isMysql = spec.database === 'mysql';
  const database = await createDatabase(readSetup(folder));
  const variables = { ...databaseVariables(database), ...spec.variables };
  const options = { variables, parameters: spec.params, connect: true, dialect: spec.database };
  const { tables } = await ddl(path.join(folder, file), options);
  const problems = tables.flatMap((table) => table.problems);
  const nameIn = ({ statements }) => /^CREATE TABLE (.*) \(\n/.exec(statements[0])?.[1];
  if (isMysql) await database.sql('SET foreign_key_checks = 0');
  for (const table of tables.filter(nameIn)) {
    await database.sql(`DROP TABLE IF EXISTS ${nameIn(table)} CASCADE`);
    for (const sql of table.statements) await database.sql(sql.replace('CREATE SEQUENCE', '$& IF NOT EXISTS'));
  }
  if (startsWith) await database.sql(startsWith);

  const { exitCode, log, steps } = await runCase({ ...testCase, spec: { ...spec, queries: {} } }, database);
  if (exitCode) problems.push(log);
  let values = 0;
  for (const { table: name, action, columns, from } of await insertingSteps(testCase)) {
    const table = tables.find((each) => each.table === name);
    const { fields = [], rows = [] } = steps[from];
    if (!rows.length) continue;
    const all = fields.map((field) => ({ column: field.name, field: field.name }));
    const created = table.statements[0].split('\n').map((line) => /^ {2}("[^"]*"|`[^`]*`|\S+)/.exec(line)?.[1]);
    for (const { column, field } of columns.writes === 'all' ? all : columns.writes.filter(({ own }) => !own)) {
      const at = fields.findIndex((each) => each.name.toLowerCase() === field.toLowerCase());
      const { type } = fields[at];
      const quoted = created.find((each) =>
        [column, column.replace(/^["`]|["`]$/g, '')].includes(each?.replace(/^["`]|["`]$/g, '')),
      );
      const base64 = isMysql ? `TO_BASE64(${quoted})` : `encode(${quoted}, 'base64')`;
      const cells = await database.sql(`SELECT ${type === 'Binary' ? base64 : quoted} FROM ${nameIn(table)}`);
      const [sent, stored] = [rows.map((row) => expected(type, row[at])), cells.flat()].map((list) =>
        list.map((value) => comparable(type, value, spec.timezone ?? 'UTC')),
      );
      // A keyed step keeps only some of the values, and a dimension also has a row of nulls.
      const changed = stored.filter((value) => value !== null && !sent.includes(value));
      const lost = action === 'insert' ? sent.filter((value) => !stored.includes(value)) : [];
      if (changed.length || lost.length) problems.push(`${column}: ${JSON.stringify({ changed, lost })}`);
      values += stored.length;
    }
  }
  return { problems, values };
}
