export type Builtin = (...values: unknown[]) => unknown;

export interface Rules {
  /** The least and most arguments. */
  takes: [number, number?];
  /** What it gives if one of the first `checks` arguments is null; all are checked by default. Without it, none is. */
  ifNull?: unknown;
  checks?: number;
  /** Kettle's functions that give text cannot give undefined, so they fail on it. */
  isText?: boolean;
}

/** Declares one of the step's functions. As in Kettle, an undefined argument mostly gives undefined. */
export const builtin = (rules: Rules, work: (...values: never[]) => unknown): { rules: Rules; work: Builtin } => ({
  rules,
  work: work as Builtin,
});

export function builtins(declared: Record<string, ReturnType<typeof builtin>>): Record<string, Builtin> {
  return Object.fromEntries(
    Object.entries(declared).map(([name, { rules, work }]) => [name, checked(name, rules, work)]),
  );
}

function checked(name: string, rules: Rules, work: Builtin): Builtin {
  const {
    takes: [least, most = least],
    ifNull,
    isText,
    checks = 'ifNull' in rules ? Infinity : 0,
  } = rules;
  const range = least === most ? `${least}` : most === Infinity ? `${least} or more` : `${least} to ${most}`;
  return (...values) => {
    if (values.length < least || values.length > most)
      throw new TypeError(`The function ${name} takes ${range} argument${most === 1 ? '' : 's'}.`);
    let isDefined = true;
    for (let i = 0; i < values.length && i < checks; i++) {
      if (values[i] === null) return ifNull;
      if (values[i] === undefined) isDefined = false;
    }
    if (isDefined) return work(...values);
    if (isText) throw new TypeError(`An argument of ${name} is undefined.`);
    return undefined;
  };
}

/** Any value of a script, which the functions turn into text or a number as JavaScript does. */
export type Given = string | number;

/** A language code, as the functions with a locale take it. */
export function language(code: Given | undefined): string {
  if (code === undefined || String(code).length === 2) return String(code ?? '').toLowerCase();
  throw new TypeError(`The locale "${code}" is not a code of two letters.`);
}
