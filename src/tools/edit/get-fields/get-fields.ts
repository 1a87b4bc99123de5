// "Get fields": the items that a list of a step's settings could have. It reads, and writes nothing.
import type { FieldFact, FieldSource, GetFields, NewValue, Schema, SettingsScope } from '../../../document/settings.js';
import { settingsByTag, settingWithTag, writtenValue } from '../../../document/settings/written.js';
import { element, find } from '../../../document/xml.js';
import { importOptional } from '../../../io/optional-packages.js';
import { catalogFor } from '../../../planner/context.js';
import { sameName } from '../../../values/names.js';
import type { FoundField, GetFieldsRequest, Source, SourceRequest } from './source.js';

export type { GetFieldsRequest };

const sources: Record<FieldSource, () => Promise<Source>> = {
  input: async () => (await import('./layouts.js')).inputFields,
  table: async () => (await import('./layouts.js')).tableColumns,
  'CSV file': async () => (await import('./text-files.js')).csvFields,
  'text file': async () => (await import('./text-files.js')).textFileFields,
  sheet: async () => (await import('./workbooks.js')).sheetFields,
  'sheet names': async () => (await import('./workbooks.js')).sheetNames,
  JSON: async () => (await import('./json.js')).jsonFields,
  XML: async () => (await import('./xml.js')).xmlFields,
  selection: async () => (await import('./layouts.js')).selectedFields,
  'fixed file': async () => (await import('./text-files.js')).fixedFileFields,
  'S3 file': async () => (await import('./text-files.js')).s3CsvFields,
  YAML: async () => (await import('./records.js')).yamlFields,
  LDIF: async () => (await import('./records.js')).ldifFields,
  LDAP: async () => (await import('./records.js')).ldapFields,
  Access: async () => (await import('./schemas.js')).accessColumns,
  Parquet: async () => (await import('./schemas.js')).parquetFields,
  Avro: async () => (await import('./schemas.js')).avroFields,
  MongoDB: async () => (await importOptional(['mongodb'], () => import('./mongodb.js'))).mongoFields,
  script: async () => (await import('./script.js')).scriptVariables,
  choices: async () => (await import('./declared.js')).choices,
  parameters: async () => (await import('./declared.js')).childParameters,
  variables: async () => (await import('./declared.js')).usedVariables,
  'previous steps': async () => (await import('./declared.js')).previousSteps,
  'other steps': async () => (await import('./declared.js')).otherSteps,
};

function sourceRequest(request: GetFieldsRequest, schema: Schema): SourceRequest {
  const { context, definition, node, variables, listTag } = request;
  const scope: SettingsScope = {
    variables,
    connection: (name) => {
      if (!name) throw new Error('Choose a connection first.');
      return context.workspace.connection(name, definition, variables);
    },
  };
  const settings = {} as never;
  for (const [name, setting] of Object.entries(schema))
    Object.defineProperty(settings, name, { enumerable: true, get: () => setting.read(node.xml, scope) });

  const list = settingWithTag(schema, listTag).setting;
  const wanted = typeof list.getFields === 'function' ? list.getFields(settings) : list.getFields;
  if (!wanted) throw new Error(`The setting "${listTag}" of "${node.name}" has no "Get fields".`);

  const valueOf: SourceRequest['valueOf'] = (accepts) => {
    const found = [...settingsByTag(schema)].find(([tag, { setting }]) => accepts(setting, tag))?.[1];
    return found?.setting.read(find(node.xml, found.holderPath) ?? element('missing'), scope) as never;
  };
  return { ...request, schema, settings, list, wanted, valueOf };
}

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value as object).flatMap(textsIn);

function itemFor(found: FoundField, wanted: GetFields): Record<string, NewValue> {
  const facts = { ...found, type: (found.type && wanted.typeWords?.[found.type]) ?? found.type };
  const item: Record<string, NewValue> = { ...wanted.sets };
  for (const [fact, value] of Object.entries(facts) as [FieldFact, string | number | undefined][])
    if (value !== undefined && value !== '') for (const tag of [wanted[fact] ?? []].flat()) item[tag] = value;
  return item;
}

/** The items, by tag, as `SettingsEditor.add` takes them. It throws a sentence for the user if it cannot answer. */
export async function getFields(given: GetFieldsRequest): Promise<Record<string, NewValue>[]> {
  const { settings: schema } = await catalogFor(given.context, given.definition).load(given.node.type);
  const request = sourceRequest(given, schema);
  const { wanted, node } = request;
  const source = await sources[wanted.from]();
  const leftOut = (wanted.except ?? []).flatMap((tag) => textsIn(writtenValue(settingWithTag(schema, tag), node.xml)));
  return (await source(request))
    .filter(({ name, type }) => (!wanted.only || type === wanted.only) && !leftOut.some((each) => sameName(each, name)))
    .map((found) => itemFor(found, wanted));
}
