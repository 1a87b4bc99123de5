import { withinStack } from './nesting.js';
import { noteRegex } from './regex-backtracking.js';
import { translateRegex, type RegexFlags } from './regex-syntax.js';
import { ValueError } from './value.js';

export interface RegexOptions extends RegexFlags {
  /** Must match all of the text, as in Java's `matches`. */
  whole?: boolean;
  global?: boolean;
  /** Its matches tell where each group starts and ends. */
  hasIndices?: boolean;
}

/** Compiles one of Java's regular expressions. Its groups keep Java's numbers and names. */
export function javaRegex(pattern: string, options: RegexOptions = {}): RegExp {
  noteRegex(pattern);
  try {
    const { source, hiddenGroups, ignoresCase } = withinStack('it is nested too deeply', () =>
      translateRegex(pattern, options),
    );
    const Compiled = hiddenGroups.length ? regExpHiding(hiddenGroups) : RegExp;
    const flags = `u${options.global ? 'g' : ''}${ignoresCase ? 'i' : ''}${options.hasIndices ? 'd' : ''}`;
    return new Compiled(options.whole ? `^(?:${source})$` : source, flags);
  } catch (error) {
    const reason = (error as Error).message.replace(/^Invalid regular expression: .*: /s, '');
    throw new ValueError(`The regular expression "${pattern}" cannot be used: ${reason}.`);
  }
}

/** A kind of RegExp whose matches leave out the groups that only serve to imitate atomic ones. */
function regExpHiding(groups: number[]): new (source: string, flags: string) => RegExp {
  return class extends RegExp {
    override exec(text: string): RegExpExecArray | null {
      const match = super.exec(text);
      for (let i = groups.length - 1; i >= 0; i--) {
        match?.splice(groups[i], 1);
        match?.indices?.splice(groups[i], 1);
      }
      return match;
    }
  };
}

/** The number of capturing groups in what `javaRegex` gave. */
export function groupCount(regex: RegExp): number {
  const Compiled = regex.constructor as RegExpConstructor;
  return (new Compiled(`${regex.source}|`, regex.flags).exec('') as RegExpExecArray).length - 1;
}

/** Java's Pattern.quote. */
export const quoteRegex = (text: string): string => `\\Q${text.replaceAll('\\E', '\\E\\\\E\\Q')}\\E`;

/** Java's replacement text, with `$1`, `${name}` and backslashes, for `String.replace`. It may name up to `groups` groups. */
export function javaReplacement(text: string, groups = Infinity): string {
  const invalid = (reason: string): ValueError => new ValueError(`The replacement "${text}" ${reason}.`);
  const parts = /\\(.?)|\$(?:\{(\w+)\}|(\d)(?=(\d)?))?/gs;
  return text.replace(parts, (part, escaped?: string, name?: string, digit?: string, nextDigit?: string) => {
    if (escaped === '') throw invalid('ends in a backslash');
    if (escaped !== undefined) return escaped === '$' ? '$$' : escaped;
    if (name) return `$<${name}>`;
    if (!digit) throw invalid('has a $ without a group; write \\$ for the sign itself');
    if (Number(digit) > groups) throw invalid(`names group ${digit}, which the expression does not have`);
    if (digit === '0') return '$&';
    return nextDigit ? part : `$0${digit}`;
  });
}

/** Java's String.split, for a global `separator`. A `limit` of 0 drops the empty parts at the end; -1 keeps them. */
export function javaSplit(text: string, separator: RegExp, limit = 0): string[] {
  const parts: string[] = [];
  let start = 0;
  separator.lastIndex = 0;
  for (let match; parts.length !== (limit > 0 ? limit - 1 : -1) && (match = separator.exec(text));) {
    const end = separator.lastIndex;
    if (end === match.index) separator.lastIndex += (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
    if (end > 0) parts.push(text.slice(start, match.index));
    start = end;
  }
  if (!parts.length) return [text];
  parts.push(text.slice(start));
  while (limit === 0 && parts.at(-1) === '') parts.pop();
  return parts;
}

/** Compiles patterns that come with the rows, and caches the recent ones. */
export function regexCache(options: RegexOptions = {}): (pattern: string) => RegExp {
  const known = new Map<string, RegExp>();
  return (pattern) => {
    let regex = known.get(pattern);
    if (regex) return regex;
    if (known.size >= 1000) known.clear();
    known.set(pattern, (regex = javaRegex(pattern, options)));
    return regex;
  };
}
