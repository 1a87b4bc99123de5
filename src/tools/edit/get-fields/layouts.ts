// Fields that the planner or a database describes.
import { dialectOf } from '../../../database/dialects.js';
import { Names } from '../../../database/sql/names.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { stepNamed } from '../../../document/transformation.js';
import { planLayouts } from '../../../planner/layouts.js';
import { referencesIn } from '../../../project/variables.js';
import { defaultMask, type Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { sameName } from '../../../values/names.js';
import type { FoundField, SourceRequest } from './source.js';

function described({ name, type, mask, currency, decimal, grouping, length, precision }: Field): FoundField {
  return { name, type, mask: mask === defaultMask(type) ? '' : mask, currency, decimal, grouping, length, precision };
}

const unknownFields = (whose: string): Error =>
  new Error(`The fields of ${whose} are not known yet. Mend what is wrong in the steps before this one.`);

async function layoutOfStep(request: SourceRequest<unknown>, tag: string): Promise<Layout> {
  const { context, definition, node, variables } = request;
  const name = request.valueOf<string>((_, each) => each === tag) ?? '';
  const from = definition.kind === 'transformation' && stepNamed(definition, name);
  if (!from) throw new Error(name ? `There is no step "${name}".` : 'Choose the step to read from first.');
  const parameters = Object.fromEntries(definition.parameters.map(({ name }) => [name, variables.get(name) ?? '']));
  const planned = (await planLayouts(definition, { runtime: context, variables, parameters })).get(from.name);
  const layout = (planned?.sent.get(node.name) ?? planned?.output)?.layout;
  if (!layout) throw unknownFields(`"${from.name}"`);
  return layout;
}

export async function inputFields(request: SourceRequest<unknown>): Promise<FoundField[]> {
  const { definition, node, wanted, input } = request;
  if (wanted.of) return (await layoutOfStep(request, wanted.of)).fields.map(described);
  if (input?.size) return input.fields.map(described);
  if (!definition.hops.some(({ to, enabled }) => enabled && to === node.name))
    throw new Error(`No enabled hop leads to "${node.name}", so it has no incoming fields.`);
  if (!input) throw unknownFields('the incoming rows');
  return [];
}

export async function tableColumns(request: SourceRequest): Promise<FoundField[]> {
  const connection = request.valueOf(({ kind }) => kind === 'connection') as ConnectionDefinition;
  const schema = request.valueOf<string>(({ names }) => names === 'schema') ?? '';
  const table = request.valueOf<string>(({ names }) => names === 'table');
  if (!table) throw new Error('Name the table first.');
  const unset = referencesIn(`${schema} ${table}`).at(0);
  if (unset) throw new Error(`The table's name needs the variable ${unset}, which has no value.`);

  const quoted = new Names(await dialectOf(connection), connection.attributes).table(schema, table);
  const fields = await request.context.describer?.query(connection, `SELECT * FROM ${quoted}`);
  if (!fields) throw new Error(`The connection "${connection.name}" cannot describe the table ${quoted}.`);
  return fields.map(described);
}

interface Selection {
  selected: { name: string; rename: string }[];
  selectsUnspecified: boolean;
  removed: { name: string }[];
}

/** The incoming fields under the names that Select values has given them, less those that it has removed. */
export async function selectedFields(request: SourceRequest<Selection>): Promise<FoundField[]> {
  const { selected, selectsUnspecified, removed } = request.settings;
  const isAmong = (items: { name: string }[], name: string): boolean => items.some((each) => sameName(each.name, name));
  const incoming = !selected.length || selectsUnspecified ? await inputFields(request) : [];
  return [
    ...selected.map(({ name, rename }) => ({ name: rename || name })),
    ...incoming.filter(({ name }) => !isAmong(selected, name)),
  ].filter(({ name }) => !isAmong(removed, name));
}
