import { projectOptions } from '../project-options.js';
import { supervisionOptions } from '../task-options.js';

/** The options of `samovar run` that pan and kitchen also accept. */
export const acceptedOptions = Object.keys(projectOptions);
/** Its other options are refused. Kettle would take them as positional arguments, and run without them. */
const refusedOptions = [...Object.keys(supervisionOptions), 'date', 'json', 'log-file', 'p', 'report'];
/** Kettle has options with these names, written with one dash. */
const refusedWithTwoDashes = ['level', 'param'];

export interface SplitCommandLine {
  /** The values of samovar's own options. */
  options: Partial<Record<string, string[]>>;
  /** The words for Kettle's parser. */
  rest: string[];
}

/** Takes samovar's own options out of a command line of pan or kitchen. Throws for one that cannot take effect. */
export function extractSamovarOptions(words: readonly string[]): SplitCommandLine {
  const split: SplitCommandLine = { options: {}, rest: [] };
  const remaining = [...words];
  for (let word = remaining.shift(); word !== undefined; word = remaining.shift()) {
    const [, prefix, written = '', attached] = (/^(--?|\/)([\w-]+)(?:[=:](.*))?$/s.exec(word) ?? []) as (
      string | undefined
    )[];
    const name = written.toLowerCase();
    // Without a value, a word such as /var is a path.
    const isOption = prefix !== '/' || attached !== undefined || name === 'connection';
    if (isOption && acceptedOptions.includes(name)) {
      const value = attached ?? remaining.shift();
      if (!value) throw new Error(`The option -${name} needs a value.`);
      (split.options[name] ??= []).push(value);
    } else if (
      (isOption && refusedOptions.includes(name)) ||
      (prefix === '--' && refusedWithTwoDashes.includes(name))
    ) {
      throw new Error(`The option ${prefix}${written} is one of \`samovar run\`, and does not work here.`);
    } else split.rest.push(word);
  }
  return split;
}
