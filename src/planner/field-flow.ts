import type { StepDefinition } from '../sdk/define-step.js';
import type { FieldFlow } from '../sdk/field-flow.js';
import { sameName } from '../values/names.js';
import { valuesOfKind, type NamedValue, type NodeSettings } from './read-node.js';

/** A step's declared flow, with the fields that its settings name filled in. */
export type WholeFlow = FieldFlow & Required<Pick<FieldFlow, 'reads' | 'changes' | 'renames' | 'drops' | 'makes'>>;

const DECIDING_BY_KIND: Partial<Record<StepDefinition['kind'], FieldFlow['decides']>> = {
  source: 'reads',
  join: 'reads',
  aggregate: 'reads',
  sink: [],
};

export function flowOf(type: StepDefinition, { settings, named }: NodeSettings): WholeFlow {
  const declared: FieldFlow = type.flow?.(settings) ?? { reads: 'all' };
  const { reads = [], changes = [], renames = [], drops = [], makes = [] } = declared;

  const madeInLists = named
    .filter(({ kind, siblings }) => kind === 'new field' && siblings !== settings)
    .map(({ value, siblings }) => {
      const beside = named.filter((each) => each.siblings === siblings);
      const from = [...valuesOfKind(beside, 'field'), ...valuesOfKind(beside, 'changed field')];
      return { name: value as string, from };
    })
    .filter(({ name, from }) => from.length && !makes.some((made) => sameName(made.name, name)));

  return {
    decides: DECIDING_BY_KIND[type.kind],
    ...declared,
    reads: reads === 'all' ? reads : [...valuesOfKind(named, 'field'), ...reads].filter(Boolean),
    changes: [...valuesOfKind(named, 'changed field'), ...changes].filter(Boolean),
    renames,
    drops,
    makes: [...makes, ...madeInLists],
  };
}

/** The fields that the settings name together with a field, in the same item of a list. */
export function fieldsBeside(named: readonly NamedValue[], name: string): string[] {
  const isField = ({ kind }: NamedValue): boolean => kind === 'field' || kind === 'changed field';
  const items = named
    .filter((each) => isField(each) && sameName(each.value as string, name))
    .map(({ siblings }) => siblings);
  return valuesOfKind(
    named.filter(({ siblings }) => items.includes(siblings)),
    'field',
  );
}
