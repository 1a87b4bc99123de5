import { listObjects, primaryKeyOf } from '../../database/catalog.js';
import type { Database } from '../../database/database.js';
import type { ObjectKind } from '../../database/dialect.js';
import { Names } from '../../database/sql/names.js';
import { SqlWriter } from '../../database/sql/sql-writer.js';
import {
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  newField,
  onlyIf,
  runsSql,
  text,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { field, type Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { bucketsFor, valueHasher } from '../shared/rows/hash-map-order.js';

const schema = {
  connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
  schema: usedIf(
    ({ schemaField }: { schemaField?: unknown }) => schemaField === undefined,
    expanded('schemaname', { label: 'Schema name', inject: 'SCHEMANAME', names: 'schema' }),
  ),
  schemaField: onlyIf(
    flag('dynamicSchema', { label: 'Get schema from field', inject: 'DYNAMICSCHEMA' }),
    group('', {
      name: fieldName('schemaNameField', { label: 'Schema name field', inject: 'SCHEMANAMEFIELD' }),
      oldName: text('schenameNameField', {
        label: 'Schema name field (older files)',
        about: 'Older files spell the tag this way.',
        isLegacy: true,
      }),
    }),
  ),
  includes: group(
    '',
    {
      CATALOG: flag('includeCatalog', { label: 'Include catalogs', inject: 'INCLUDECATALOG' }),
      SCHEMA: flag('includeSchema', { label: 'Include schemas', inject: 'INCLUDESCHEMA' }),
      TABLE: flag('includeTable', { label: 'Include tables', inject: 'INCLUDETABLE' }),
      VIEW: flag('includeView', { label: 'Include views', inject: 'INCLUDEVIEW' }),
      PROCEDURE: flag('includeProcedure', { label: 'Include procedures', inject: 'INCLUDEPROCEDURE' }),
      SYNONYM: flag('includeSynonym', { label: 'Include synonyms', inject: 'INCLUDESYNONYM' }),
    },
    { label: 'Objects to list' },
  ),
  addsSchema: flag('addSchemaInOutput', { label: 'Add schema in object name', inject: 'ADDSCHEMAINOUTPUT' }),
  nameField: newField('tablenamefieldname', {
    label: 'Tablename fieldname',
    expands: true,
    inject: 'TABLENAMEFIELDNAME',
  }),
  kindField: newField('objecttypefieldname', {
    label: 'Object type fieldname',
    expands: true,
    inject: 'OBJECTTYPEFIELDNAME',
  }),
  isSystemField: newField('issystemobjectfieldname', {
    label: 'Is system object fieldname',
    expands: true,
    inject: 'ISSYSTEMOBJECTFIELDNAME',
  }),
  definitionField: newField('sqlcreationfieldname', {
    label: 'Creation SQL fieldname',
    expands: true,
    inject: 'SQLCREATIONFIELDNAME',
  }),
};

type Settings = SettingsOf<typeof schema>;

const kindsOf = ({ includes }: Settings): ObjectKind[] =>
  (Object.keys(includes) as ObjectKind[]).filter((kind) => includes[kind]);

/** Sorts objects as Kettle lists them, which is in the order of a HashMap by schema. */
function inMapOrder<Item extends { schema: string }>(items: Item[]): Item[] {
  const hashOf = valueHasher(field('', 'String'));
  const bucketOf = bucketsFor(new Set(items.map((each) => each.schema)).size);
  return items.sort((a, b) => bucketOf(hashOf(a.schema)) - bucketOf(hashOf(b.schema)));
}

/** Kettle quotes no column, so a name is quoted only if the SQL would not run otherwise. */
function columnQuoter({ dialect }: Database): (name: string) => string {
  const names = new Names(dialect, {});
  return (name) => (dialect.catalog.needsNoQuotes?.(name) ? name : names.quote(name));
}

async function definitionOf(database: Database, schema: string, table: string, shown: string): Promise<string> {
  const { format } = await database.query(`SELECT * FROM ${database.names.table(schema, table)} WHERE 1 = 0`);
  const { fields } = database.format(format.columns, true);
  const key = await primaryKeyOf(database, schema, table);
  return new SqlWriter(database.dialect, database.connection).createTable(shown, fields, key, columnQuoter(database));
}

async function* describe(database: Database, settings: Settings, wanted: string): AsyncGenerator<Row> {
  const { names, dialect } = database;
  for (const kind of kindsOf(settings)) {
    const objects =
      kind === 'SCHEMA' && wanted ? [{ schema: '', name: wanted }] : await listObjects(database, kind, wanted);
    for (const { schema, name } of inMapOrder(objects)) {
      const bare = kind === 'TABLE' ? names.table('', name) : name;
      const shown = settings.addsSchema && schema ? names.table(schema, name) : bare;
      const row: Row = [shown];
      if (settings.kindField) row.push(kind);
      if (settings.isSystemField) row.push(dialect.catalog.isSystemTable?.(bare) ?? false);
      if (settings.definitionField)
        row.push(kind === 'TABLE' ? await definitionOf(database, schema, name, shown) : null);
      yield row;
    }
  }
}

export default defineStep({
  type: 'GetTableNames',
  name: 'Get table names',
  kind: 'transform',
  summary: "Lists a database's tables, views, procedures, synonyms, schemas and catalogs.",
  differences: [
    'The SQL to create a table quotes its columns where it must, names its primary key only once, and has a type for bytes. Without that, it would not run.',
  ],
  settings: schema,
  effects: ({ connection }) => [runsSql('read', connection, { once: true })],
  flow: ({ schemaField }) => (schemaField ? { reads: [schemaField.oldName || schemaField.name] } : { keeps: [] }),
  verify(settings) {
    if (!settings.nameField) throw new Error('The field for the names has no name.');
    if (!kindsOf(settings).length) throw new Error('No kind of object is chosen.');
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  layout({ settings, input }) {
    const textField = (name: string): Field => field(name, 'String', { length: 500 });
    const added = [
      textField(settings.nameField),
      textField(settings.kindField),
      field(settings.isSystemField, 'Boolean'),
      textField(settings.definitionField),
    ].filter(({ name }) => name);
    return (settings.schemaField ? input : Layout.empty).add(...added);
  },
  create({ settings, input, started: database, step }) {
    async function list(row: Row, wanted: string): Promise<void> {
      for await (const values of describe(database, settings, wanted)) step.put([...row, ...values]);
      await step.flush();
    }
    const { schemaField } = settings;
    if (!schemaField) return { run: () => list([], settings.schema) };
    const schemaOf = input.find(schemaField.oldName || schemaField.name).readerAs('String');
    return { slowRow: (row) => list(row, schemaOf(row) ?? '') };
  },
});
