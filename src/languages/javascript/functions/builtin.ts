export type Builtin = (...values: unknown[]) => unknown;

export interface Rules {
  /** The minimum and maximum number of arguments. */
  takes: [number, number?];
  /**
   * The result if one of the first `checks` arguments is null. By default all are checked. Without `ifNull`, none is.
   */
  ifNull?: unknown;
  checks?: number;
  /** Whether the function returns a string. In Kettle, such a function fails on an undefined argument. */
  isText?: boolean;
}

/** Declares one of the step's functions. As in Kettle, most return undefined for an undefined argument. */
export const builtin = (rules: Rules, work: (...values: never[]) => unknown): { rules: Rules; work: Builtin } => ({
  rules,
  work: work as Builtin,
});

export function builtins(declared: Record<string, ReturnType<typeof builtin>>): Record<string, Builtin> {
  return Object.fromEntries(
    Object.entries(declared).map(([name, { rules, work }]) => [name, withArgumentChecks(name, rules, work)]),
  );
}

function describeRange(min: number, max: number): string {
  if (min === max) return `${min}`;
  return max === Infinity ? `${min} or more` : `${min} to ${max}`;
}

function withArgumentChecks(name: string, rules: Rules, work: Builtin): Builtin {
  const {
    takes: [min, max = min],
    ifNull,
    isText,
    checks = 'ifNull' in rules ? Infinity : 0,
  } = rules;

  const range = describeRange(min, max);

  return (...values) => {
    if (values.length < min || values.length > max)
      throw new TypeError(`The function ${name} takes ${range} argument${max === 1 ? '' : 's'}.`);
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

/** Any script value. The functions convert it to a string or a number as JavaScript does. */
export type ScriptValue = string | number;

/** Validates the two-letter language code that functions take as their locale. */
export function language(code: ScriptValue | undefined): string {
  if (code === undefined || String(code).length === 2) return String(code ?? '').toLowerCase();
  throw new TypeError(`The locale "${code}" is not a code of two letters.`);
}
