import { activeGraph, type StepNode, type TransformationDefinition } from '../../../document/transformation.js';
import type { Variables } from '../../../project/variables.js';
import {
  flag,
  inheritVariables,
  list,
  text,
  type ChildOptions,
  type Rename,
  type SettingsOf,
} from '../../../sdk/index.js';
import { Layout } from '../../../values/layout.js';

export const renamesSetting = list(
  'connector',
  {
    from: text('parent', { label: 'Fieldname from source step', names: 'field' }),
    to: text('child', { label: 'Fieldname to mapping input step' }),
  },
  {
    label: 'Field mapping',
    about: 'On an output path, the first name is the one in the mapping, and the second is the new one.',
  },
);

export const inputPathSettings = {
  renames: renamesSetting,
  renamesBack: flag('rename_on_output', {
    label: 'Update mapped fieldnames downstream',
    about: 'Gives the renamed fields their names back on the way out.',
  }),
};

export const mappingParameterSettings = {
  parameters: list(
    'mappings/parameters/variablemapping',
    { name: text('variable', { label: 'Variable name' }), value: text('input', { label: 'String value' }) },
    { label: 'Parameters', getFields: { from: 'parameters', name: 'variable', value: 'input' } },
  ),
  inherits: flag('mappings/parameters/inherit_all_vars', { label: 'Inherit all variables from the transformation' }),
};

export const mappingVariables = (
  variables: Variables,
  definition: TransformationDefinition,
  { parameters, inherits }: SettingsOf<typeof mappingParameterSettings>,
): Pick<ChildOptions, 'variables' | 'parameters'> => inheritVariables(definition, variables, parameters, inherits);

/** The renames on the way out, in the order in which they apply. */
export function renamesOut(
  inputs: readonly SettingsOf<typeof inputPathSettings>[],
  renames: readonly Rename[],
): Rename[] {
  const back = inputs.flatMap((input) => (input.renamesBack ? input.renames : []));
  return [...back.map(({ from, to }) => ({ from: to, to: from })), ...renames];
}

/** The layout under the child's names. Without any input there is nothing to rename. */
export function renamedIn(layout: Layout, renames: readonly Rename[]): Layout {
  if (!layout.size) return layout;
  const names = new Map(renames.map(({ from, to }) => [layout.find(from).index, to]));
  return new Layout(layout.fields.map((field, index) => ({ ...field, name: names.get(index) || field.name })));
}

/** The layout under the parent's names. A rename of a field that is not there does nothing. */
export function renamedOut(
  layout: Layout,
  inputs: readonly SettingsOf<typeof inputPathSettings>[],
  renames: readonly Rename[],
): Layout {
  const renamed = renamesOut(inputs, renames).reduce(
    (current, { from, to }) =>
      current.has(from) ? current.change(from, (field) => ({ ...field, name: to })) : current,
    layout,
  );
  return Layout.empty.add(...renamed.fields);
}

type Port = 'MappingInput' | 'MappingOutput';

export const portsOf = (definition: TransformationDefinition, type: Port): StepNode[] =>
  activeGraph(definition).steps.filter((step) => step.type === type);

/** The child's input or output step of that name, or its only one. */
export function portOf(definition: TransformationDefinition, type: Port, name = ''): StepNode {
  const ports = portsOf(definition, type);
  const named = ports.find((step) => step.name === name);
  if (named) return named;
  // Kettle overlooks a stale name for an output, but not for an input.
  if (ports.length === 1 && (!name || type === 'MappingOutput')) return ports[0];
  const fault = name ? `no ${type} step "${name}"` : `${ports.length} ${type} steps where one is expected`;
  throw new Error(`${definition.file} has ${fault}.`);
}
