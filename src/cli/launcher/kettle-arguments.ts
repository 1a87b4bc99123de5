/** Kettle's own option syntax, which no general parser has: `-name=value`, `/name:value` or `-name value`. */
export interface LauncherArguments {
  /** A flag that is on has the value `Y`; one that is off is left out. */
  options: Record<string, string | undefined>;
  parameters: Record<string, string>;
  /** The words that are not known options, in order. */
  positional: string[];
  warnings: string[];
  /** Why parsing ended early. */
  error?: string;
}

const SPLIT_BY_CMD =
  process.platform === 'win32' ? ' In a batch file, %1 ends at an equals sign unless the argument is in quotes.' : '';

export function parseLauncherArguments(words: string[], valueOptions: string[], flags: string[]): LauncherArguments {
  const parsed: LauncherArguments = { options: {}, parameters: {}, positional: [], warnings: [] };
  const rest = words.filter(Boolean);
  for (let word = rest.shift(); word !== undefined && !parsed.error; word = rest.shift()) {
    const [, name = '', attached] = (/^[-/](\w+)(?:[=:](.*))?$/s.exec(word) ?? []) as (string | undefined)[];
    if (flags.includes(name)) parsed.options[name] = /^(y|true)$/i.test(attached ?? 'Y') ? 'Y' : undefined;
    else if (!valueOptions.includes(name)) parsed.positional.push(word);
    else {
      const value = attached ?? rest.shift();
      if (value === undefined) parsed.error = `The option ${name} needs a value.`;
      else if (name === 'param') addParameter(parsed, value);
      else parsed.options[name] = value;
    }
  }
  return parsed;
}

function addParameter(parsed: LauncherArguments, assignment: string): void {
  const sign = assignment.indexOf('=');
  const name = assignment.slice(0, sign).trim();
  if (sign < 0) parsed.error = `A parameter must be given as NAME=value.${SPLIT_BY_CMD}`;
  else if (Object.hasOwn(parsed.parameters, name))
    parsed.warnings.push(`The parameter ${name} is given twice; the first value counts.`);
  else parsed.parameters[name] = assignment.slice(sign + 1);
}
