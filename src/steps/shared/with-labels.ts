import type { Schema } from '../../sdk/index.js';

/** The same settings with the labels of one step's dialog, where those differ from step to step. */
export function withLabels<S extends Schema>(schema: S, labels: Partial<Record<keyof S, string>>): S {
  return Object.fromEntries(
    Object.entries(schema).map(([name, setting]) => [name, { ...setting, label: labels[name] ?? setting.label }]),
  ) as S;
}
