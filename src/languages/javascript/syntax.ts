import { parse, type Program } from 'acorn';
import { ValueError } from '../../values/value.js';
import { rewriteXmlLiteral } from './e4x/literal.js';
import { rewriteGuardedCatch } from './guarded-catch.js';

/** Rare letters that replace E4X's operators. They turn an E4X access into an ordinary property name. */
export const marks = { attribute: 'ǂ', descendants: 'ǁ', any: 'ǃ', filter: 'ǀ' };
export const EACH = '/*each*/';

/** The name of the global that holds the helpers for translated code. */
export const HELPERS = '$rhino';

const ERROR_MARK = '\0';

/** `name` is a word, a star, or an expression in square brackets. */
const qualified = (operators: string, space: string, name: string): string =>
  `[${HELPERS}.xml.qualify('${operators}', ${space === marks.any ? "'*'" : space}, ${name[0] === '[' ? name : `'${name}'`})]`;

/** Rhino's extra syntax, and how to rewrite each form as standard JavaScript. `\0` marks where the parser failed. */
const rewrites: [RegExp, (match: string, ...groups: string[]) => string][] = [
  [/(?<=\bfor\s+)\0each\b/, () => EACH],
  [/\0@(\*?)/, (_, any) => marks.attribute + (any && marks.any)],
  [/(?<=\.)\0\.(\*?)/, (_, any) => marks.descendants + (any && marks.any)],
  [/(?<=\.)\0\*/, () => marks.any],
  [/(?<=\.)\0(?=\()/, () => marks.filter],
  [/\.(ǁ?ǂ?)([\w$]+|ǃ)\0::([\w$]+|\*|\[[^\]]*])/, (_, operators, space, name) => qualified(operators, space, name)],
  [/\0default\s+xml\s+namespace\s*=/, () => `${HELPERS}.xml.space =`],
  [
    /(?<=(?:[=(,:?+[]|\breturn)\s*)\0(<[\p{L}_{>][^]*)/u,
    (match, rest) => rewriteXmlLiteral(rest, `${HELPERS}.xml.literal`) ?? match,
  ],
  [/\b(catch\s*\(\s*[\w$]+\s+)\0(if\b[^]*)/, (match, head, rest) => rewriteGuardedCatch(head + rest) ?? match],
];

export interface Syntax {
  /** The script as standard JavaScript, with unchanged line numbers. */
  source: string;
  tree: Program;
}

export function parseScript(written: string): Syntax {
  for (let source = written; ;) {
    try {
      return { source, tree: parse(source, { ecmaVersion: 2022, allowReserved: true }) };
    } catch (error) {
      const { pos = 0, message } = error as SyntaxError & { pos?: number };
      const marked = source.slice(0, pos) + ERROR_MARK + source.slice(pos);
      const rewrite = rewrites.find(([pattern]) => pattern.test(marked));
      source = rewrite ? marked.replace(...rewrite) : marked;
      if (source.includes(ERROR_MARK))
        throw new ValueError(`The script has a syntax error: ${message.replace(/\((\d+):\d+\)$/, 'in line $1')}.`);
    }
  }
}
