import { memoize } from '../../values/memoize.js';
import { groupCount, javaRegex, javaReplacement, javaSplit, quoteRegex } from '../../values/regex.js';
import { raise, rethrowAs } from './objects.js';
import { constants, defineClass } from './types.js';

/** Pattern's flags, and the letters that turn them on inside an expression. */
const flagLetters = {
  UNIX_LINES: 'd',
  CASE_INSENSITIVE: 'i',
  COMMENTS: 'x',
  MULTILINE: 'm',
  LITERAL: '',
  DOTALL: 's',
  UNICODE_CASE: 'u',
  CANON_EQ: '',
  UNICODE_CHARACTER_CLASS: 'U',
};
const LITERAL = 16;

class Pattern {
  readonly searchRegex: RegExp;
  readonly whole: RegExp;
  readonly groups: number;
  readonly replacement: (text: string) => string;

  constructor(readonly source: string) {
    this.searchRegex = rethrowAs('PatternSyntaxException', () => javaRegex(source, { global: true }));
    this.whole = javaRegex(source, { whole: true });
    this.groups = groupCount(this.searchRegex);
    this.replacement = memoize((text: string) => javaReplacement(text, this.groups));
  }

  replaceAll(text: string, replacement: string): string {
    // Java parses the replacement only if there is a match, so an invalid one must not fail before that.
    return text.search(this.searchRegex) < 0 ? text : text.replace(this.searchRegex, this.replacement(replacement));
  }

  replaceFirst(text: string, replacement: string): string {
    const matcher = new Matcher(this, text);
    return matcher.find() ? matcher.upToReplaced(replacement) + text.slice(matcher.appendedTo) : text;
  }

  split(text: string, limit?: number): string[] {
    return javaSplit(text, this.searchRegex, limit);
  }

  toString(): string {
    return this.source;
  }
}

export const patternOf = memoize((source: string) => new Pattern(source));

class Matcher {
  match: RegExpExecArray | null = null;
  appendedTo = 0;
  #from = 0;

  constructor(
    readonly pattern: Pattern,
    public text: string,
  ) {}

  reset(text = this.text): this {
    this.text = text;
    this.match = null;
    this.appendedTo = 0;
    this.#from = 0;
    return this;
  }

  /** Where a group starts and ends. Only this needs the places of groups, so it matches again to get them. */
  span(group: number): [number, number] {
    const { index, 0: matched } = this.found;
    if (this.group(group) === null) return [-1, -1];
    if (!group) return [index, index + matched.length];
    const { source } = this.pattern;
    const regex = javaRegex(source, { global: true, hasIndices: true, whole: matched === this.text });
    regex.lastIndex = index;
    return regex.exec(this.text)?.indices?.[group] as [number, number];
  }

  get found(): RegExpExecArray {
    return this.match ?? raise('IllegalStateException', 'No match found');
  }

  find(from = this.#from): boolean {
    const { searchRegex } = this.pattern;
    searchRegex.lastIndex = from;
    const match = (this.match = searchRegex.exec(this.text));
    const step = (this.text.codePointAt(searchRegex.lastIndex) ?? 0) > 0xffff ? 2 : 1;
    this.#from = match ? searchRegex.lastIndex + (match[0] ? 0 : step) : this.text.length + 1;
    return match !== null;
  }

  group(group: number | string = 0): string | null {
    if (typeof group === 'string') return this.found.groups?.[group] ?? null;
    return group <= this.pattern.groups
      ? (this.found[group] ?? null)
      : raise('IndexOutOfBoundsException', `No group ${group}`);
  }

  /** Returns the text since the last replaced match, followed by the replacement for this match. */
  upToReplaced(replacement: string): string {
    const { index, 0: matched } = this.found;
    const before = this.text.slice(this.appendedTo, index);
    const fill = (_: string, sign?: string, name?: string, number?: string): string =>
      sign ?? this.group(name ?? Number(number ?? 0)) ?? '';
    this.appendedTo = index + matched.length;
    const references = this.pattern.groups < 10 ? /\$(?:(\$)|&|<(\w+)>|(0?\d))/g : /\$(?:(\$)|&|<(\w+)>|(\d\d?))/g;
    return before + this.pattern.replacement(replacement).replace(references, fill);
  }
}

declare module './signatures.js' {
  interface Held {
    Pattern: Pattern;
    Matcher: Matcher;
  }
}

function compile(source: string, flags = 0): Pattern {
  const letters = Object.values(flagLetters)
    .filter((_, bit) => flags & (1 << bit))
    .join('');
  return patternOf((letters && `(?${letters})`) + (flags & LITERAL ? quoteRegex(source) : source));
}

defineClass(
  'Pattern',
  'java.util.regex.Pattern',
  { heldBy: Pattern },
  {
    'static Pattern compile(String,int=)': compile,
    'static boolean matches(String,CharSequence)': (source, text) => patternOf(source).whole.test(String(text)),
    'static String quote(String)': quoteRegex,
    'Matcher matcher(CharSequence)': (self, text) => new Matcher(self, String(text)),
    'String[] split(CharSequence,int=)': (self, text, limit) => self.split(String(text), limit),
    'String pattern()': (self) => self.source,
    ...constants('int', Object.fromEntries(Object.keys(flagLetters).map((name, bit) => [name, 1 << bit]))),
  },
);

defineClass(
  'Matcher',
  'java.util.regex.Matcher',
  { heldBy: Matcher },
  {
    'static String quoteReplacement(String)': (text) => text.replace(/[\\$]/g, '\\$&'),
    'boolean find(int=)': (self, from) => self.find(from),
    'boolean matches()': (self) => (self.match = self.pattern.whole.exec(self.text)) !== null,
    'boolean lookingAt()': (self) => self.find(0) && self.found.index === 0,
    'String group(int=)': (self, group) => self.group(group),
    'String group(String)': (self, name) => self.group(name),
    'int groupCount()': (self) => self.pattern.groups,
    'int start(int=)': (self, group = 0) => self.span(group)[0],
    'int end(int=)': (self, group = 0) => self.span(group)[1],
    'Matcher reset(CharSequence=)': (self, text) => self.reset(text?.toString()),
    'Pattern pattern()': (self) => self.pattern,
    'String replaceAll(String)': (self, replacement) => self.pattern.replaceAll(self.text, replacement),
    'String replaceFirst(String)': (self, replacement) => self.pattern.replaceFirst(self.text, replacement),
    'void appendReplacement(StringBuilder,String)': (self, out, replacement) =>
      out.append(self.upToReplaced(replacement)),
    'StringBuilder appendTail(StringBuilder)': (self, out) => out.append(self.text.slice(self.appendedTo)),
  },
);
