import type { StepDefinition } from '../sdk/define-step.js';
import type { FieldFlow } from '../sdk/field-flow.js';
import { sameName } from '../values/names.js';
import { valuesOfKind, type NodeSettings } from './read-node.js';

/** A step's declared flow, with the fields that its settings name filled in. */
export type WholeFlow = Required<Omit<FieldFlow, 'keeps'>> & Pick<FieldFlow, 'keeps'>;

export function flowOf(type: StepDefinition, { settings, named }: NodeSettings): WholeFlow {
  const declared = type.flow?.(settings) ?? { reads: 'all' };
  const { reads = [], changes = [], keeps, renames = [], drops = [], makes = [] } = declared;

  const madeInLists = named
    .filter(({ kind, siblings }) => kind === 'new field' && siblings !== settings)
    .map(({ value, siblings }) => {
      const beside = named.filter((each) => each.siblings === siblings);
      const from = [...valuesOfKind(beside, 'field'), ...valuesOfKind(beside, 'changed field')];
      return { name: value as string, from };
    })
    .filter(({ name, from }) => from.length && !makes.some((made) => sameName(made.name, name)));

  return {
    reads: reads === 'all' ? reads : [...valuesOfKind(named, 'field'), ...reads].filter(Boolean),
    changes: [...valuesOfKind(named, 'changed field'), ...changes].filter(Boolean),
    keeps,
    renames,
    drops,
    makes: [...makes, ...madeInLists],
  };
}
