import { verifyConnection } from '../database/dialects.js';
import type { ConnectionDefinition } from '../document/connection.js';
import type { NodeDefinition } from '../document/definition.js';
import {
  readSettings,
  type Schema,
  type SettingKind,
  type SettingsOf,
  type SettingsScope,
} from '../document/settings.js';
import { packagesOfFile } from '../io/file-system/scheme-packages.js';
import type { Variables } from '../project/variables.js';
import type { EntryDefinition } from '../sdk/define-entry.js';
import type { StepDefinition } from '../sdk/define-step.js';

/** The value of a setting that names something: a field, a step, a path or a file to run. */
export interface NamedValue {
  kind: SettingKind;
  value: unknown;
  /** The values of the same step, entry, list item or group. */
  siblings?: object;
}

/** The settings of a step or entry that can run. */
export interface NodeSettings {
  settings: SettingsOf<Schema>;
  /** The settings that name something and are not empty. */
  named: readonly NamedValue[];
}

const NAMING_KINDS = new Set<SettingKind>([
  'field',
  'changed field',
  'new field',
  'info step',
  'target step',
  'path',
  'reference',
]);

/** Reads the settings of a step or entry, and notes those that name something. */
export function readNamingSettings(
  type: StepDefinition | EntryDefinition,
  { xml }: NodeDefinition,
  { variables, connection, verifyConnection }: Pick<SettingsScope, 'variables' | 'connection' | 'verifyConnection'>,
): NodeSettings {
  const named: NamedValue[] = [];
  const settings = readSettings(type.settings, xml, {
    variables,
    connection,
    verifyConnection,
    onRead({ kind }, value, _holder, siblings) {
      if (value && NAMING_KINDS.has(kind)) named.push({ kind, value, siblings });
    },
  });
  return { settings, named };
}

/** Reads the settings of a step or entry, and throws if they cannot run. */
export function readNode(
  type: StepDefinition | EntryDefinition,
  node: NodeDefinition,
  variables: Variables,
  connection: (name: string) => ConnectionDefinition,
): NodeSettings {
  const read = readNamingSettings(type, node, { variables, connection, verifyConnection });
  type.verify?.(read.settings);
  return read;
}

/** The optional packages that a step or entry needs for its own work, and for the files that it names. */
export function packagesOf({ packages = [] }: StepDefinition | EntryDefinition, read: NodeSettings): string[] {
  const own = typeof packages === 'function' ? packages(read.settings) : packages;
  return [...own, ...valuesOfKind(read.named, 'path').flatMap(packagesOfFile)];
}

export function valuesOfKind<T = string>(named: readonly NamedValue[], kind: SettingKind): T[] {
  const values: T[] = [];
  for (const each of named) if (each.kind === kind) values.push(each.value as T);
  return values;
}
