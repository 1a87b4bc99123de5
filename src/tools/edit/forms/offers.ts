// What a setting could be filled in with, where that depends on the file or on a database.
import path from 'node:path';
import { listObjects } from '../../../database/catalog.js';
import type { LiveSchema, LiveSchemas } from '../../../database/schema/live-schema.js';
import type { NodeDefinition } from '../../../document/definition.js';
import type { Setting } from '../../../document/settings.js';
import { textAt } from '../../../document/xml.js';
import { findLocalFiles } from '../../../io/local-files.js';
import { variablesOf } from '../../../planner/variables.js';
import { nextNodes, previousNodes } from '../changes/hops.js';
import type { Edited } from '../edited.js';
import { layoutsOf, withDatabases } from '../fields.js';
import { elementWithId, nodesOf, nodeWithId } from '../parts.js';
import { settingsAt } from '../placed-settings.js';
import type { DatabaseOffer, Offer, Option, PartId } from '../protocol.js';

const MAX_PATHS = 5000;

const named = (things: readonly { name: string }[]): Option[] => things.map(({ name }) => ({ value: name }));

/** `folder` holds the files that are offered. A database's names are given only if `mayConnect`. */
export async function optionsFor(
  edited: Edited,
  part: PartId,
  offer: Offer,
  folder: string,
  mayConnect: boolean,
): Promise<Option[]> {
  const { definition, start } = edited;
  if (offer === 'path') return pathsIn(folder, definition.file);
  if (offer === 'step') return named(nodesOf(definition));
  if (offer === 'connection') {
    const names = start.runtime.workspace.connectionNames(definition, variablesOf(definition, start));
    return [...new Set(names)].map((value) => ({ value }));
  }
  const node = nodeWithId(definition, part);
  if (offer === 'previous step') return named(previousNodes(edited, node));
  if (offer === 'next step') return named(nextNodes(edited, node));
  if (!mayConnect) return offer === 'field' ? inputFields(edited, node) : [];
  return withDatabases(edited, (_, schemas) =>
    offer === 'field' ? inputFields(edited, node) : databaseNames(edited, node, offer, schemas),
  );
}

function pathsIn(folder: string, from: string): Option[] {
  const relative = (file: string): string => path.relative(path.dirname(from), file).replaceAll(path.sep, '/');
  const files = findLocalFiles([folder], /^[^.]/)
    .filter((file) => file !== from)
    .map(relative);
  const nearestFirst = files.sort((a, b) => a.split('/').length - b.split('/').length);
  return nearestFirst.slice(0, MAX_PATHS).map((file) => ({ value: `\${Internal.Entry.Current.Directory}/${file}` }));
}

async function inputFields(edited: Edited, { name }: NodeDefinition): Promise<Option[]> {
  const inputs = [...((await layoutsOf(edited)).get(name)?.inputs ?? [])];
  const options = inputs.flatMap(([from, { layout }]) =>
    (layout?.fields ?? []).map((field) => ({
      value: field.name,
      label: inputs.length > 1 ? `${field.type}, from ${from}` : field.type,
    })),
  );
  return options.filter(({ value }, i) => options.findIndex((each) => each.value === value) === i);
}

function open(edited: Edited, name: string, schemas: LiveSchemas): Promise<LiveSchema> {
  const { definition, start } = edited;
  return schemas.of(start.runtime.workspace.connection(name, definition, variablesOf(definition, start)));
}

async function databaseNames(
  edited: Edited,
  node: NodeDefinition,
  offer: DatabaseOffer,
  schemas: LiveSchemas,
): Promise<Option[]> {
  const settings = [...settingsAt(edited.schemaOf(node), node.xml)];
  const variables = variablesOf(edited.definition, edited.start);
  const textOf = (isWanted: (setting: Setting<unknown>) => boolean): string =>
    variables.expand(settings.find(({ setting }) => isWanted(setting))?.text ?? '');
  const live = await open(
    edited,
    textOf(({ kind }) => kind === 'connection'),
    schemas,
  );
  const { database } = live;
  const schema = textOf(({ names }) => names === 'schema');
  if (offer === 'schema') return named(await listObjects(database, 'SCHEMA', ''));
  if (offer === 'table')
    return named([...(await listObjects(database, 'TABLE', schema)), ...(await listObjects(database, 'VIEW', schema))]);
  const table = textOf(({ names }) => names === 'table');
  const { columns = [], refusal } = table ? await live.columns(database.names.table(schema, table)) : {};
  if (refusal) throw new Error(refusal);
  return database.format(columns, true).fields.map(({ name, type }) => ({ value: name, label: type }));
}

/** Opens a connection of the file, and says what answered. */
export function testConnection(edited: Edited, part: PartId): Promise<string> {
  const name = textAt(elementWithId(edited.definition, part), 'name');
  return withDatabases(edited, async (_, schemas) => {
    const { database } = await open(edited, name, schemas);
    const tables = await listObjects(database, 'TABLE', '');
    const where = edited.start.runtime.workspace.isRepointed(name) ? ', at the URL that replaces this connection' : '';
    return `Connected${where}. It has ${tables.length} ${tables.length === 1 ? 'table' : 'tables'}.`;
  });
}
