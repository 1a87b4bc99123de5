import type { ConnectionDefinition } from '../../../document/connection.js';
import type { NodeDefinition } from '../../../document/definition.js';
import type { FieldFact, GetFields, Schema, Setting } from '../../../document/settings.js';
import type { PlanningContext } from '../../../planner/context.js';
import type { Variables } from '../../../project/variables.js';
import type { Definition } from '../../../project/workspace.js';
import type { Layout } from '../../../values/layout.js';
import type { ValueType } from '../../../values/value.js';

export interface GetFieldsRequest {
  context: PlanningContext;
  definition: Definition;
  /** The step or entry. */
  node: NodeDefinition;
  /** The variables of the file. */
  variables: Variables;
  /** The fields of the step's main input, if they are known. */
  input: Layout | undefined;
  /** The list's key in `settingsByTag`. */
  listTag: string;
}

/** What is known of a field. A part of the list keeps its default where nothing is. */
export interface FoundField extends Partial<Record<FieldFact, string | number>> {
  name: string;
  type?: ValueType;
}

export interface SourceRequest<Settings = never> extends GetFieldsRequest {
  schema: Schema;
  /** Each is read when it is asked for, so a fault in another one does not matter. */
  settings: Settings;
  list: Setting<unknown>;
  wanted: GetFields;
  /** The value of the first setting that a test accepts. */
  valueOf<Value extends string | ConnectionDefinition>(
    accepts: (setting: Setting<unknown>, tag: string) => boolean,
  ): Value | undefined;
}

export type Source = (request: SourceRequest) => FoundField[] | Promise<FoundField[]>;

/** The values that some records have for each key, in the order in which the keys first come. */
export function columnsOf<Key, Value>(records: readonly Iterable<readonly [Key, Value]>[]): Map<Key, Value[]> {
  const columns = new Map<Key, Value[]>();
  for (const record of records)
    for (const [key, value] of record) if (!columns.get(key)?.push(value)) columns.set(key, [value]);
  return columns;
}

/** Numbers the later ones of equal names, and names those that have none by their place, as Spoon does. */
export function withUniqueNames(fields: readonly FoundField[]): FoundField[] {
  const given = fields.map(({ name }, index) => name.trim() || `Field_${String(index).padStart(3, '0')}`);
  const reserved = new Set(given.map((name) => name.toLowerCase()));
  const seen = new Set<string>();
  return given.map((first, index) => {
    let name = first;
    if (seen.has(first.toLowerCase()))
      for (let number = 1; reserved.has(name.toLowerCase()); number++) name = `${first}_${number}`;
    seen.add(first.toLowerCase());
    reserved.add(name.toLowerCase());
    return { ...fields[index], name };
  });
}
