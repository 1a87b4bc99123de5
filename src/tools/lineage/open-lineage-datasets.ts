// Names datasets and describes their columns as the OpenLineage specification does.
import { maskSecrets } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import type { Dataset, TablePlace } from './datasets.js';
import type { LineageGraph, LineageNode } from './graph.js';
import { Questions } from './questions.js';

interface Name {
  namespace: string;
  name: string;
}

export interface EventDatasets {
  inputs: Name[];
  outputs: (Name & { facets?: object })[];
}

export const PRODUCER = 'pkg:npm/samovar';

export const facet = (type: string, version: string, content: object): object => ({
  _producer: PRODUCER,
  _schemaURL: `https://openlineage.io/spec/facets/${version}/${type}.json#/$defs/${type}`,
  ...content,
});

/** Each has its scheme, its default port, and the schema that a table is in unless it says another. */
const DATABASES: [RegExp, string, number, string][] = [
  [/^(postgres|greenplum)/, 'postgres', 5432, 'public'],
  [/^redshift/, 'redshift', 5439, 'public'],
  [/^(mysql|mariadb)/, 'mysql', 3306, ''],
  [/^(mssql|sqlserver)/, 'mssql', 1433, 'dbo'],
  [/^oracle/, 'oracle', 1521, ''],
];

function tableName({ kind, host, port, database, schema, table }: TablePlace): Name {
  const [, scheme = kind || 'kettle', usualPort = 0, usualSchema = ''] =
    DATABASES.find(([form]) => form.test(kind)) ?? [];
  if (database.includes('/') && /^(sqlite|duckdb)$/.test(kind))
    return { namespace: `${kind}://${database.replace(/^file:\/\//, '')}`, name: table };
  const authority = [host, port || usualPort].filter(Boolean).join(':');
  const name = [database, schema || usualSchema, table].filter(Boolean).join('.');
  return { namespace: host ? `${scheme}://${authority}` : scheme, name };
}

/** A URL's login and query are left out, since they may hold secrets. */
function nameOf({ place, location }: Dataset): Name {
  if (place) return tableName(place);
  const url = URL.parse(location);
  if (!url?.host) return { namespace: 'file', name: location };
  const scheme = url.protocol.replace(/^s3[an]:/, 's3:');
  return {
    namespace: `${scheme}//${url.host}`,
    name: /^(s3|kafka):/.test(scheme) ? url.pathname.slice(1) : url.pathname,
  };
}

const TRANSFORMATIONS = {
  value: { type: 'DIRECT' },
  influence: { type: 'INDIRECT' },
  unknown: { type: 'INDIRECT', description: 'It is unknown whether this field has any effect.' },
};

/** What some steps read and write. A dataset whose name only the run knows is left out. */
export function eventDatasets(
  graph: LineageGraph,
  datasets: readonly Dataset[],
  isCounted: (step: LineageNode) => boolean,
): EventDatasets {
  const questions = new Questions(graph);
  const named = new Map(
    datasets.flatMap((dataset) => {
      const { namespace, name } = nameOf(dataset);
      const isKnown = !referencesIn(`${namespace} ${dataset.name}`).length;
      return isKnown
        ? [[graph.nodes[dataset.id], { namespace: maskSecrets(namespace), name: maskSecrets(name) }] as const]
        : [];
    }),
  );

  function facetsOf(dataset: LineageNode): object | undefined {
    const fields = questions.partsOf(dataset, 'column').flatMap((column) => {
      const inputFields = questions.related(column, 'back', 0).flatMap(({ node, dependence }) => {
        const source = node.kind === 'column' && named.get(questions.parentOf(node) as LineageNode);
        return source ? [{ ...source, field: node.name, transformations: [TRANSFORMATIONS[dependence]] }] : [];
      });
      return column.name !== '*' && inputFields.length ? [[column.name, { inputFields }] as const] : [];
    });
    if (!fields.length) return undefined;
    return { columnLineage: facet('ColumnLineageDatasetFacet', '1-2-0', { fields: Object.fromEntries(fields) }) };
  }

  return {
    inputs: [...named].filter(([node]) => questions.after(node, 'reads').some(isCounted)).map(([, name]) => name),
    outputs: [...named]
      .filter(([node]) => questions.before(node, 'writes').some(isCounted))
      .map(([node, name]) => ({ ...name, facets: facetsOf(node) })),
  };
}
