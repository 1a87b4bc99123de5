import { importOptional } from '../../io/optional-packages.js';
import { referencesIn, Variables } from '../../project/variables.js';
import {
  defineStep,
  expanded,
  flag,
  list,
  newField,
  readsUrl,
  text,
  usedIf,
  valueType,
  writesUrl,
  type SettingsOf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined, Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { parseFieldPaths } from '../shared/mongodb/field-paths.js';
import { fieldsIn, placeholderDifference, queryFiller } from '../shared/mongodb/query.js';
import type * as Reader from '../shared/mongodb/reader.js';
import { addressKeys, collectionUrl, packages, serverSettings, verifyServer } from '../shared/mongodb/settings.js';
import { leading } from '../shared/with-labels.js';

const schema = {
  ...serverSettings({
    hosts: 'hostname',
    port: 'port',
    database: 'db_name',
    collection: 'collection',
    authDatabase: 'auth_database',
    user: 'auth_user',
    password: 'auth_password',
  }),
  tagSets: text('tag_sets', { label: 'Tag set specification', about: 'JSON documents, with `#@#` between them.' }),
  query: expanded('json_query', { label: 'Query expression (JSON)', inject: 'JSON_QUERY', language: 'text' }),
  isPipeline: flag('query_is_pipeline', { label: 'Query is aggregation pipeline', inject: 'AGG_PIPELINE' }),
  allowsDiskUse: flag('allow_disk_use', { label: 'Allow disk use', inject: 'ALLOWDISKUSE' }),
  isForEachRow: flag('execute_for_each_row', {
    label: 'Execute for each row',
    inject: 'EXECUTE_FOR_EACH_ROW',
    about: "In the query and the fields expression, `?{name}` is then a field's value.",
  }),
  projection: expanded('fields_name', { label: 'Fields expression (JSON)', inject: 'JSON_FIELD', language: 'text' }),
  givesJson: flag('output_json', { label: 'Output single JSON field', default: true, inject: 'OUTPUT_JSON' }),
  jsonField: newField('json_field_name', { label: 'Name of JSON output field', inject: 'JSON_OUTPUT_FIELD' }),
  fields: usedIf(
    ({ givesJson }: { givesJson: boolean }) => !givesJson,
    list(
      'mongo_fields/mongo_field',
      {
        name: newField('field_name', { label: 'Name', inject: 'FIELD_NAME' }),
        path: text('field_path', {
          label: 'Path',
          inject: 'FIELD_PATH',
          about: 'Such as `$.items[0].price`. With `[*]`, each item of the array gives a row.',
        }),
        type: valueType('field_type', { label: 'Type', inject: 'FIELD_TYPE' }),
      },
      { label: 'Fields', getFields: { from: 'MongoDB', name: 'field_name', type: 'field_type', path: 'field_path' } },
    ),
  ),
};

type Settings = SettingsOf<typeof schema>;

const loadReader = (): Promise<typeof Reader> => importOptional(packages, () => import('../shared/mongodb/reader.js'));
const hasFields = ({ givesJson, fields }: Settings): boolean => !givesJson && fields.length > 0;
const namedFields = (settings: Settings): string[] =>
  settings.isForEachRow ? fieldsIn(settings.query + settings.projection) : [];

/** Whether a pipeline ends in a stage that writes a collection. */
const writes = (query: string): boolean => /\$(out|merge)["']?\s*:/.test(query);

export default defineStep({
  type: 'MongoDbInput',
  name: 'MongoDB input',
  kind: 'source',
  summary: 'Reads the documents of a query or an aggregation, as JSON or as fields.',
  differences: [
    placeholderDifference,
    'An Integer keeps all 64 bits and a BigNumber all its digits, and a Timestamp field is read like a Date. Kettle cuts the first to 32 bits, rounds the second, and leaves the third null.',
    'JSON keeps binary data and control characters, which Kettle leaves out. Keys that are whole numbers come first in it.',
    'A `$date` may be a day, or have an offset, and any other text is an error. Kettle takes all these for null.',
  ],
  settings: leading(schema, [...addressKeys, 'query', 'isPipeline', 'projection', 'givesJson', 'jsonField']),
  packages,
  effects: (settings) => [
    (settings.isPipeline && writes(settings.query) ? writesUrl : readsUrl)(collectionUrl(settings)),
  ],
  flow: (settings) => (settings.isForEachRow ? { reads: namedFields(settings) } : { keeps: [] }),
  keepsLazy: true,
  verify: (settings) => verifyServer(settings),
  async check({ settings }) {
    const { query, projection, isPipeline } = settings;
    if (hasFields(settings)) parseFieldPaths(settings.fields, new Variables());
    if (!namedFields(settings).length && !referencesIn(query + projection).length)
      (await loadReader()).parseQuery(query, projection, isPipeline);
  },
  start: async ({ settings, step }) => (await loadReader()).openCollection(settings, step),
  layout({ settings, input }) {
    const added = hasFields(settings)
      ? settings.fields.map(({ name, type }) => field(name, type))
      : [field(settings.jsonField, 'String')];
    return (settings.isForEachRow ? input : Layout.empty).add(...added);
  },
  async create({ settings, input, started: collection, step }) {
    const { query, projection, isPipeline } = settings;
    const { parseQuery, documentReader } = await loadReader();
    const readDocument = documentReader(
      hasFields(settings) ? parseFieldPaths(settings.fields, step.variables) : undefined,
    );

    async function read(queryText: string, projectionText: string, put: (row: Row) => void): Promise<void> {
      if (step.run.isDry && isPipeline && writes(queryText))
        throw new Error('A preview cannot run a pipeline that writes.');
      const parsed = parseQuery(queryText, projectionText, isPipeline);
      const pages =
        'stages' in parsed
          ? collection.aggregate(parsed.stages, settings.allowsDiskUse)
          : collection.find(parsed.filter, parsed.projection);
      for await (const page of pages) {
        for (const document of page) {
          readDocument(document, put);
          if (step.isFull) await step.flush();
        }
        await step.deliver();
      }
    }

    if (!settings.isForEachRow) {
      step.input.discard();
      return { run: () => read(query, projection, (row) => step.put(row)) };
    }
    const queryOf = queryFiller(query, input);
    const projectionOf = queryFiller(projection, input);
    return { slowRow: (row: Row) => read(queryOf(row), projectionOf(row), (added) => step.put(joined(row, added))) };
  },
});
