import { projectOptions } from './project-options.js';
import { supervisionOptions } from './task-options.js';

/** The options of `samovar run` that pan and kitchen take too. */
export const takenOptions = [...Object.keys(projectOptions), 'root'];
/** The others. Kettle would take them as positional arguments, and the run would go on without them. */
const refusedOptions = [...Object.keys(supervisionOptions), 'date', 'json', 'log-file', 'p', 'report'];
/** Kettle has these with one dash. */
const refusedWithTwoDashes = ['level', 'param'];

export interface Extras {
  /** The values of samovar's own options. */
  options: Partial<Record<string, string[]>>;
  /** The words for Kettle's parser. */
  rest: string[];
}

/** Takes samovar's own options out of a command line of pan or kitchen. Throws for one that cannot take effect. */
export function extractExtras(words: readonly string[]): Extras {
  const extras: Extras = { options: {}, rest: [] };
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, prefix, written = '', attached] = (/^(--?|\/)([\w-]+)(?:[=:](.*))?$/s.exec(word) ?? []) as (
      string | undefined
    )[];
    const name = written.toLowerCase();
    // Without a value, a word such as /var is a path.
    const isOption = prefix !== '/' || attached !== undefined || name === 'connection';
    if (isOption && takenOptions.includes(name)) {
      const value = attached ?? left.shift();
      if (!value) throw new Error(`The option -${name} needs a value.`);
      (extras.options[name] ??= []).push(value);
    } else if (
      (isOption && refusedOptions.includes(name)) ||
      (prefix === '--' && refusedWithTwoDashes.includes(name))
    ) {
      throw new Error(`The option ${prefix}${written} is one of \`samovar run\`, and does not work here.`);
    } else extras.rest.push(word);
  }
  return extras;
}
