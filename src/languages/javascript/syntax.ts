import { parse, type Program } from 'acorn';
import { UnsupportedError } from '../../model/errors.js';
import { ValueError } from '../../values/value.js';

/** Letters that no script uses. They stand for E4X's operators in property names, which makes those plain JavaScript. */
export const marks = { attribute: 'ǂ', descendants: 'ǁ', any: 'ǃ', filter: 'ǀ' };
export const EACH = '/*each*/';

interface Repair {
  /** What stands before the place where the parser gave up, and what stands from there on. */
  before: RegExp;
  from: RegExp;
  /** What to write in place of the second; or the name of a feature that we lack. */
  text?: string;
  lacking?: string;
}

/** Rhino's additions to the language. */
const repairs: Repair[] = [
  { before: /\bfor\s+$/, from: /^each\b/, text: EACH },
  { before: /\.$/, from: /^@(?=\[)/, lacking: 'A computed E4X attribute name' },
  { before: /$/, from: /^@\*/, text: marks.attribute + marks.any },
  { before: /$/, from: /^@/, text: marks.attribute },
  { before: /\.$/, from: /^\.\*/, text: marks.descendants + marks.any },
  { before: /\.$/, from: /^\./, text: marks.descendants },
  { before: /\.$/, from: /^\*/, text: marks.any },
  { before: /\.$/, from: /^(?=\()/, text: marks.filter },
  { before: /$/, from: /^(::|default\s+xml\b)/, lacking: 'An E4X namespace' },
  { before: /[=(,]\s*$/, from: /^<[\w>?!]/, lacking: 'An E4X literal' },
  { before: /\bcatch\s*\(\s*\w+\s+$/, from: /^if\b/, lacking: 'A conditional catch clause' },
];

export interface Syntax {
  /** The script as plain JavaScript, with the same lines. */
  source: string;
  tree: Program;
}

export function parseScript(written: string): Syntax {
  for (let source = written; ;) {
    try {
      return { source, tree: parse(source, { ecmaVersion: 2022, allowReserved: true }) };
    } catch (error) {
      const { pos = 0, message } = error as SyntaxError & { pos?: number };
      const [before, rest] = [source.slice(0, pos), source.slice(pos)];
      const repair = repairs.find((each) => each.from.test(rest) && each.before.test(before.slice(-80)));
      if (repair?.lacking) throw new UnsupportedError(repair.lacking);
      if (!repair?.text)
        throw new ValueError(`The script has a syntax error: ${message.replace(/\((\d+):\d+\)$/, 'in line $1')}.`);
      source = before + rest.replace(repair.from, repair.text);
    }
  }
}
