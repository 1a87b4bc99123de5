import type { LiveSchema } from '../../database/schema/live-schema.js';
import { countPlaceholders, splitScript } from '../../database/sql/sql-text.js';
import { referencesIn } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { Effect } from '../../sdk/effects.js';
import { messageOf } from '../../values/errors.js';
import type { Layout } from '../../values/layout.js';
import type { Databases } from '../tables/databases.js';
import { compareTable } from '../tables/table-comparison.js';
import { certainInput, tableUseOf, type TableUse } from '../tables/table-use.js';
import { databaseFailures, quoted, type Finding, type ProvisionalFinding } from './finding.js';
import type { InspectedFile } from './inspect-file.js';
import type { InspectedNode } from './inspected-node.js';

type Fault = Pick<Finding, 'code' | 'message' | 'subject' | 'mayPass'>;

const PREPARABLE = /^[\s(]*(select|with|values|insert|update|delete|merge|replace)\b/i;
/** These cannot be prepared, but do not change what later statements mean. */
const HARMLESS = /^(truncate|commit|analyze|vacuum|grant|start\s+transaction|begin$)/i;

const notChecked = (what: string, subject: string): Fault => ({
  code: 'schema-not-checked',
  message: `${what}, so it was not checked against the database.`,
  subject,
});

const passing = (fault: Fault, when: string): Fault =>
  databaseFailures.includes(fault.code)
    ? { ...fault, message: `${fault.message.replace(/\.$/, '')}. ${when}`, mayPass: true }
    : fault;

/** Whether an entry only asks the database something, and its job has a way on for when that fails. */
function isTestWithWayOn(definition: Definition, { node, type }: InspectedNode): boolean {
  if (definition.kind !== 'job') return false;
  const role = (type as EntryDefinition | undefined)?.role;
  const goesOn = definition.hops.some(({ from, enabled, when }) => from === node.name && enabled && when !== 'success');
  return goesOn && (role === 'condition' || role === 'support');
}

/** Holds what each step or entry does with tables and SQL against the live databases. */
export async function inspectSchemas(
  definition: Definition,
  { nodes, layouts }: InspectedFile,
  databases: Databases,
): Promise<ProvisionalFinding[]> {
  const findings: ProvisionalFinding[] = [];
  for (const inspected of nodes) {
    const { name: step, xml } = inspected.node;
    // A connection that is missing is a finding of its own.
    if (inspected.findings.some(({ code }) => code === 'missing-connection')) continue;
    const input = certainInput(layouts?.get(step));
    const isTest = isTestWithWayOn(definition, inspected);
    for (const effect of inspected.effects) {
      for (const fault of await faultsOf(effect, input, databases))
        findings.push({
          ...(isTest ? passing(fault, 'The job goes on after this entry has failed.') : fault),
          line: xml.line,
          step,
        });
    }
  }
  return findings;
}

async function faultsOf(effect: Effect, input: Layout | undefined, databases: Databases): Promise<Fault[]> {
  if (effect.kind !== 'table' && effect.kind !== 'sql') return [];
  const { name } = effect.connection;
  try {
    const schema = await databases.schemaOf(effect.connection);
    if (!schema)
      return [notChecked(`Only the run knows where the connection "${name}" leads`, 'A connection has a variable')];
    if (effect.kind === 'table' ? effect.mayBeMissing : effect.sql === undefined && effect.once) return [];

    const text = effect.kind === 'sql' ? effect.sql : effect.table && `${effect.schema} ${effect.table}`;
    const what = effect.kind === 'sql' ? 'the SQL' : "the table's name";
    if (!text || referencesIn(text).length)
      return [notChecked(`Only the run knows ${what}`, 'A name or statement comes from the run')];
    if (effect.kind === 'sql') return await scriptFaults(text, effect, schema, databases);
    return databases.mayChange(effect.table) ? [] : await tableFaults(tableUseOf(effect, input), schema, databases);
  } catch (error) {
    return [{ code: 'cannot-connect', message: messageOf(error), subject: name }];
  }
}

async function scriptFaults(
  script: string,
  { action, once }: Extract<Effect, { kind: 'sql' }>,
  schema: LiveSchema,
  databases: Databases,
): Promise<Fault[]> {
  const { syntax } = schema.database.dialect;
  const faults: Fault[] = [];
  let unchecked: string | undefined;
  for (const sql of splitScript(script, syntax)) {
    if (HARMLESS.test(sql)) continue;
    if (!PREPARABLE.test(sql)) {
      // It may change the session or the schema, or be the first part of a routine.
      return [...faults, notChecked(`The script from ${quoted(sql)} on depends on running it`, 'A script must be run')];
    }
    if (databases.mayChange(sql)) continue;
    // A step that pastes values into its script also does so within quotes.
    const hasPastedValues = action === 'write' && !once && sql.split('?').length - 1 > countPlaceholders(sql, syntax);
    const { columns, refusal } = hasPastedValues ? { columns: undefined, refusal: '' } : await schema.describe(sql);
    if (refusal)
      faults.push({ code: 'bad-sql', message: `The server refuses ${quoted(sql)}: ${refusal}`, subject: refusal });
    else if (!columns) unchecked ??= sql;
  }
  if (unchecked)
    faults.push(
      notChecked(`The server cannot describe ${quoted(unchecked)} without running it`, 'A script must be run'),
    );
  return faults;
}

async function tableFaults(use: TableUse, schema: LiveSchema, databases: Databases): Promise<Fault[]> {
  const table = [use.schema, use.table].filter(Boolean).join('.');
  const { refusal, missing, misfits, unfilled, lacksIndex } = await compareTable(schema, use);
  if (refusal)
    return [{ code: 'missing-table', message: `The table ${table} cannot be read: ${refusal}`, subject: table }];

  const faults: Fault[] = [];
  const report = (code: Fault['code'], column: string, message: string): void => {
    faults.push({ code, message, subject: `${table}.${column}` });
  };
  for (const { name } of missing) report('missing-column', name, `The table ${table} has no column "${name}".`);
  for (const { column, isCertain, reason } of misfits) {
    const message = `The field "${column.field?.name}", for ${table}.${column.name}, ${reason}.`;
    report(isCertain ? 'type-mismatch' : 'may-not-fit', column.name, message);
  }
  for (const name of unfilled) {
    const message = `${table}.${name} is NOT NULL and has no default, and the step gives it no value.`;
    const fault: Fault = { code: 'unfilled-column', message, subject: `${table}.${name}` };
    faults.push(use.searchedBy.length ? passing(fault, 'The step fails at the first key that is new.') : fault);
  }
  if (lacksIndex && !missing.length) {
    const keys = use.searchedBy.join(', ');
    const message = `No index of ${table} starts with a key of the step (${keys}), so each look-up reads the whole table.`;
    faults.push({ code: 'missing-index', message, subject: `${table} (${keys})` });
  }

  const sequence = use.technicalKey?.creation === 'sequence' ? use.technicalKey.sequence : '';
  const drawn = sequence && !databases.mayChange(sequence) ? await schema.sequence(use.schema, sequence) : {};
  if (drawn.refusal)
    faults.push({
      code: 'missing-table',
      message: `The sequence ${sequence} cannot be used: ${drawn.refusal}`,
      subject: sequence,
    });
  if (use.changes && (use.isPartial || use.columns.some(({ field, isWritten }) => isWritten && !field)))
    faults.push(notChecked(`Only the run knows what is written to ${table}`, 'The fields come from the run'));
  return faults;
}
