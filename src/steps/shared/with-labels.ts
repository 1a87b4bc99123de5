import type { Schema } from '../../sdk/index.js';

/** The same settings with the labels of one step's dialog, where those differ from step to step. */
export function withLabels<S extends Schema>(schema: S, labels: Partial<Record<keyof S, string>>): S {
  return Object.fromEntries(
    Object.entries(schema).map(([name, setting]) => [name, { ...setting, label: labels[name] ?? setting.label }]),
  ) as S;
}

/** The same settings, less some that one step does not have. */
export function without<S extends Schema, Name extends keyof S>(schema: S, ...names: Name[]): Omit<S, Name> {
  return Object.fromEntries(Object.entries(schema).filter(([name]) => !names.includes(name as Name))) as Omit<S, Name>;
}

/** The same settings with some of them first, for a form whose main settings would come after those that it shares. */
export const leading = <S extends Schema>(schema: S, names: (keyof S)[]): S => ({
  ...Object.fromEntries(names.map((name) => [name, schema[name]])),
  ...schema,
});
