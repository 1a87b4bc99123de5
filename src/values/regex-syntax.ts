import { characterSource, otherCases, propertyClass, shorthandClass } from './regex-classes.js';

/** The flags of Java's Pattern. */
export interface RegexFlags {
  /** For ASCII letters alone, unless `unicodeCase` is on. */
  caseInsensitive?: boolean;
  unicodeCase?: boolean;
  unicodeClasses?: boolean;
  dotAll?: boolean;
  multiline?: boolean;
  comments?: boolean;
  unixLines?: boolean;
}

export interface Translation {
  /** For the `u` flag, and never `m` or `s`: Java's flags can change within a pattern, so they are spelt out. */
  source: string;
  /** The numbers of the groups that Java's pattern does not have. */
  hiddenGroups: number[];
  /** Needs the `i` flag, since a back reference has no other way to ignore case. */
  ignoresCase: boolean;
}

const flagLetters: Record<string, (keyof RegexFlags)[]> = {
  i: ['caseInsensitive'],
  u: ['unicodeCase'],
  U: ['unicodeClasses', 'unicodeCase'],
  s: ['dotAll'],
  m: ['multiline'],
  x: ['comments'],
  d: ['unixLines'],
};

const controls: Record<string, number> = {
  t: 9,
  n: 10,
  f: 12,
  r: 13,
  a: 7,
  e: 27,
};
const LINE_ENDS = '\\n\\r\\x85\\u2028\\u2029';
const NOT_INSIDE_CRLF = '(?!(?<=\\r)\\n)';
/** Java's `\b` knows the letters of every script, though its `\w` does not. */
const WORD = '[\\p{L}\\p{Nd}\\p{Mn}_]';

/** Characters that a class lists, or a pattern for one character where a list cannot say it. */
type CharacterSet = { listed: string } | { pattern: string };

const patternOf = (set: CharacterSet): string => ('listed' in set ? `[${set.listed}]` : set.pattern);

const complement = (set: CharacterSet): CharacterSet => ({
  pattern: 'listed' in set ? `[^${set.listed}]` : `(?:(?!${set.pattern})[^])`,
});

function union(sets: CharacterSet[]): CharacterSet {
  if (sets.every((set) => 'listed' in set)) return { listed: sets.map(({ listed }) => listed).join('') };
  // The look-ahead keeps overlapping members from multiplying the ways to backtrack.
  return sets.length === 1 ? sets[0] : { pattern: `(?:(?=${sets.map(patternOf).join('|')})[^])` };
}

export function translateRegex(pattern: string, flags: RegexFlags): Translation {
  const unquoted = pattern.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, quoted?: string) =>
    quoted === undefined ? whole : Array.from(quoted, (each) => `\\x{${each.codePointAt(0)?.toString(16)}}`).join(''),
  );
  return new Translator(unquoted, flags).translate();
}

class Translator {
  #at = 0;
  #groups = 0;
  #atomicGroups = 0;
  #lookBehinds = 0;
  #ignoresCase = false;

  constructor(
    private readonly pattern: string,
    private flags: RegexFlags,
  ) {}

  translate(): Translation {
    const marked = this.#alternatives();
    if (this.#at < this.pattern.length) throw new SyntaxError('a ) closes nothing');
    const openings = marked.match(/\((?!\?)|\(\?<[$\w]+>/g) ?? [];
    const numbers = openings.map((_, index) => index + 1);
    const hiddenGroups = numbers.filter((number) => openings[number - 1].includes('$'));
    const ownGroups = numbers.filter((number) => !hiddenGroups.includes(number));
    const source = marked.replace(/\\k<(\d+)>/g, (_, group: string) => {
      const number = ownGroups[Number(group) - 1];
      return number ? `(?:\\${number})` : '[]';
    });
    return { source, hiddenGroups, ignoresCase: this.#ignoresCase };
  }

  /** Consumes what a sticky expression matches here. */
  #take(expected: RegExp): RegExpExecArray | null {
    expected.lastIndex = this.#at;
    const match = expected.exec(this.pattern);
    if (match) this.#at = expected.lastIndex;
    return match;
  }

  #next(): string | undefined {
    if (this.flags.comments) this.#take(/(?:[ \t-\r]|#.*)+/y);
    return this.pattern[this.#at];
  }

  #alternatives(): string {
    let source = '';
    for (let next; (next = this.#next()) !== undefined && next !== ')';)
      source += this.#take(/\|/y) ? '|' : this.#repeated(this.#atom());
    return source;
  }

  #repeated(atom: string): string {
    this.#next();
    const [, count, mode] = this.#take(/([?*+]|\{\d+(?:,\d*)?\})([?+]?)/y) ?? [];
    if (!count) return atom;
    // Java takes a second count, as in `.*{10}`, to repeat nothing.
    this.#take(/(?:\{\d+(?:,\d*)?\}[?+]?)+/y);
    const repeated = `(?:${atom})${count}`;
    return mode === '+' ? this.#atomic(repeated) : repeated + mode;
  }

  /** Imitates an atomic group with a look-ahead, which never backtracks. That fails in a look-behind, which is matched backwards. */
  #atomic(source: string): string {
    const name = `$${this.#atomicGroups++}`;
    return this.#lookBehinds ? `(?:${source})` : `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  #atom(): string {
    const { dotAll, multiline, unixLines } = this.flags;
    const ends = unixLines ? '\\n' : LINE_ENDS;
    const whole = unixLines ? '' : NOT_INSIDE_CRLF;
    const lastLineEnd = `(?=(?:${unixLines ? '' : '\\r\\n|'}[${ends}])?$)${whole}`;
    const [symbol] = this.#take(/[([.^$*+?{]|\\[AZzbBRXG]/y) ?? [];
    switch (symbol) {
      case undefined:
        return this.#backReference() ?? this.#single();
      case '(':
        return this.#group();
      case '[':
        return patternOf(this.#class());
      case '.':
        return dotAll ? '[^]' : `[^${ends}]`;
      case '^':
        return multiline ? `(?<![^${ends}])${whole}(?!$)` : '^';
      case '$':
        return multiline ? `(?![^${ends}])${whole}` : lastLineEnd;
      case '\\A':
        return '^';
      case '\\Z':
        return lastLineEnd;
      case '\\z':
        return '$';
      case '\\b':
        return `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;
      case '\\B':
        return `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`;
      case '\\R':
        return `(?:\\r\\n|[${LINE_ENDS}\\v\\f])`;
      default:
        throw new SyntaxError(symbol.length > 1 ? `${symbol} is not supported` : `a ${symbol} has nothing to repeat`);
    }
  }

  #group(): string {
    const outer = this.flags;
    const inline = this.#take(/\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/y);
    if (inline) {
      const switched = (letters = '', on: boolean): RegexFlags =>
        Object.fromEntries([...letters].flatMap((letter) => flagLetters[letter].map((name) => [name, on])));
      this.flags = {
        ...outer,
        ...switched(inline[1], true),
        ...switched(inline[2], false),
      };
      if (inline[3] === ')') return '';
    }
    const kind = inline ? '?:' : (this.#take(/\?(?:[=!>]|<[=!]|<[a-zA-Z][a-zA-Z\d]*>)/y)?.[0] ?? '');
    if (/^$|\w/.test(kind)) this.#groups++;
    const behind = kind === '?<=' || kind === '?<!' ? 1 : 0;
    this.#lookBehinds += behind;
    const inside = this.#alternatives();
    this.#lookBehinds -= behind;
    this.flags = outer;
    if (!this.#take(/\)/y)) throw new SyntaxError('a group is not closed');
    return kind === '?>' ? this.#atomic(inside) : `(${kind}${inside})`;
  }

  #backReference(): string | undefined {
    const match = this.#take(/\\(?:k<(\w+)>|([1-9]\d*))/y);
    if (!match) return undefined;
    let group = match[1] ?? match[2];
    // As in Java, digits that would name a group which does not exist yet are plain text.
    for (; match[2] && group.length > 1 && Number(group) > this.#groups; this.#at--) group = group.slice(0, -1);
    this.#ignoresCase ||= this.flags.caseInsensitive === true;
    return `\\k<${group}>`;
  }

  #single(): string {
    const named = this.#namedSet();
    if (named) return patternOf(named);
    const code = this.#character();
    const listed = this.#range(code, code);
    return listed === characterSource(code) ? listed : `[${listed}]`;
  }

  #class(): CharacterSet {
    const negated = this.#take(/\^/y);
    const operands: CharacterSet[][] = [[]];
    for (let first = true; this.#next() !== ']' || first; first = false) {
      if (this.#at >= this.pattern.length) throw new SyntaxError('a character class is not closed');
      if (this.#take(/&&/y)) operands.unshift([]);
      else operands[0].push(this.#take(/\[/y) ? this.#class() : (this.#namedSet() ?? this.#classRange()));
    }
    this.#at++;
    const [last, ...others] = operands.filter(({ length }) => length).map(union);
    const conditions = others.map((other) => `(?=${patternOf(other)})`).join('');
    const set = conditions ? { pattern: `(?:${conditions}${patternOf(last)})` } : last;
    return negated ? complement(set) : set;
  }

  #classRange(): CharacterSet {
    const first = this.#character();
    return {
      listed: this.#range(first, this.#take(/-(?=[^[\]])/y) ? this.#character() : first),
    };
  }

  #range(first: number, last: number): string {
    const { caseInsensitive, unicodeCase = false } = this.flags;
    const own = first === last ? characterSource(first) : `${characterSource(first)}-${characterSource(last)}`;
    return caseInsensitive ? own + otherCases(first, last, unicodeCase) : own;
  }

  #namedSet(): CharacterSet | undefined {
    const [, shorthand, property, long, short] = this.#take(/\\(?:([dswhv])|(p)(?:\{(.*?)\}|(\w)))/iy) ?? [];
    const letter = shorthand ?? property;
    if (!letter) return undefined;
    const unicode = this.flags.unicodeClasses ?? false;
    let listed = shorthandClass(letter.toLowerCase(), unicode) ?? propertyClass(long ?? short, unicode);
    if (this.flags.caseInsensitive)
      listed = listed.replace(/^(a-z|A-Z)$/, 'a-zA-Z').replace(/^\\p\{(L[lut]|(Low|Upp)ercase)\}$/, '\\p{LC}');
    return letter === letter.toLowerCase() ? { listed } : complement({ listed });
  }

  #character(): number {
    const pair = this.#take(/\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)/y);
    if (pair) return String.fromCharCode(parseInt(pair[1], 16), parseInt(pair[2], 16)).codePointAt(0) as number;
    const hex = this.#take(/\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4}))/y);
    if (hex) return parseInt(hex[1] ?? hex[2] ?? hex[3], 16);
    const [, octal, control, letter] = this.#take(/\\(?:0([0-3][0-7]{2}|[0-7]{1,2})|c(.)|([tnfrae]))/y) ?? [];
    if (octal) return parseInt(octal, 8);
    if (control) return control.charCodeAt(0) ^ 64;
    if (letter) return controls[letter];
    const plain = this.#take(/\\([^a-zA-Z\d])|[^\\]/uy);
    if (!plain) throw new SyntaxError(`${this.pattern.slice(this.#at, this.#at + 2)} is not an escape`);
    return (plain[1] ?? plain[0]).codePointAt(0) as number;
  }
}
