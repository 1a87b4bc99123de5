import { UnsupportedError } from '../../values/errors.js';
import { withinStack } from '../../values/nesting.js';
import { javaRegex } from '../../values/regex.js';
import { comparisons } from './comparisons.js';
import { JsonParser } from './parser.js';
import { isDefinite, selector, type PathStep, type Rules, type Test } from './select.js';
import { JsonNumber, unescaped, type Json } from './value.js';

/** Undefined stands for a path that finds nothing, which is not even equal to null. */
type Operand = (item: Json, root: Json) => Json | undefined;

interface InnerPath {
  steps: PathStep[];
  isFromRoot: boolean;
}

const STRING = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"/y;
const COMPARISON = /[=!]==?|[<>]=?|(?:n?in|size|empty|contains|subsetof|anyof|noneof)\b/iy;

/** Compiles a path inside a filter. It finds undefined if the steps before its first indefinite step lead nowhere. */
function finder({ steps, isFromRoot }: InnerPath, rules: Rules): (item: Json, root: Json) => Json[] | undefined {
  const firstIndefinite = steps.findIndex((step) => !isDefinite(step));
  let found: Json[] | undefined;
  const rest = selector(firstIndefinite < 0 ? [] : steps.slice(firstIndefinite), rules, (value) => found?.push(value));
  let top: Json;
  // If a key before the indefinite step is missing, the result is an empty list, not undefined.
  const before: Rules = {
    leafIsNull: false,
    onMissing() {
      found = [];
      rules.onMissing?.();
    },
  };
  const select = selector(
    firstIndefinite < 0 ? steps : steps.slice(0, firstIndefinite),
    firstIndefinite < 0 ? rules : before,
    (value) => {
      const kind = steps[firstIndefinite]?.kind;
      if ((kind === 'slice' || kind === 'indexes') && !Array.isArray(value)) return;
      found = [];
      rest(value, top);
    },
  );
  return (item, root) => {
    found = undefined;
    top = root;
    select(isFromRoot ? root : item, root);
    return found;
  };
}

/** As in Jayway, a path that gives a list exists even if the list is empty, unless an object on the way lacks a key. */
function existenceTest(path: InnerPath): Test {
  let isMissing = false;
  const find = finder(path, { leafIsNull: false, onMissing: () => (isMissing = true) });
  return (item, root) => {
    isMissing = false;
    return find(item, root) !== undefined && !isMissing;
  };
}

/** Parses JSONPath as Jayway does, which is the library that Kettle uses. */
class PathParser {
  #at = 0;
  #rootUses = 0;

  constructor(
    private readonly text: string,
    private readonly leafIsNull: boolean,
  ) {}

  whole(): PathStep[] {
    this.#take(/[$@]/y);
    const steps = this.#steps(true);
    if (this.#at < this.text.length) this.#fail();
    // Kettle asks Jayway for a list, and Jayway refuses to give one for a path with a function.
    return steps.some(({ kind }) => kind === 'length' || kind === 'nothing') ? [{ kind: 'nothing' }] : steps;
  }

  #steps(isWhole: boolean): PathStep[] {
    const name = isWhole ? /[^.[( ]+/y : /[^\s.[\]()=!<>&|]+/y;
    const steps: PathStep[] = [];
    for (;;) {
      const dots = this.#take(/\.\.?/y)?.[0];
      if (dots === '..') steps.push({ kind: 'scan' });
      if (this.#take(/\[/y)) {
        steps.push(this.#bracket());
        this.#expect(/]/y);
      } else if (!dots && (this.text[this.#at - 1] !== ']' || !/\w/.test(this.text.charAt(this.#at)))) return steps;
      else if (this.#take(/\*/y)) steps.push({ kind: 'all' });
      else if (this.#take(/(length|size)\(\)/y)) steps.push({ kind: 'length' });
      else if (isWhole && this.#take(/\w+\(.*\)$/y)) steps.push({ kind: 'nothing' });
      else steps.push({ kind: 'keys', keys: [this.#expect(name)[0]] });
    }
  }

  #bracket(): PathStep {
    if (this.#take(/\*/y)) return { kind: 'all' };
    if (this.#take(/\?/y)) {
      const before = this.#rootUses;
      return { kind: 'filter', test: this.#or(), usesRoot: this.#rootUses > before };
    }
    const slice = this.#take(/(-?\d*)\s*:\s*(-?\d*)(:\d*)?/y);
    if (slice) {
      // Jayway reads a step, as in `[0:6:2]`, and ignores it.
      const [from, to] = slice.slice(1).map((end) => (end ? Number(end) : undefined));
      return { kind: 'slice', from, to };
    }
    const indexes = this.#take(/-?\d+(\s*,\s*-?\d+)*/y);
    if (indexes) return { kind: 'indexes', indexes: indexes[0].split(',').map(Number) };
    const keys: string[] = [];
    do keys.push(this.#string() ?? this.#expect(/[^\],()]+/y)[0]);
    while (this.#take(/,/y));
    return { kind: 'keys', keys };
  }

  #or(): Test {
    const left = this.#and();
    const right = this.#take(/\|\|/y) && this.#or();
    return right ? (item, root) => left(item, root) || right(item, root) : left;
  }

  #and(): Test {
    const left = this.#condition();
    const right = this.#take(/&&/y) && this.#and();
    return right ? (item, root) => left(item, root) && right(item, root) : left;
  }

  #condition(): Test {
    if (this.#take(/!/y)) {
      const negated = this.#condition();
      return (item, root) => !negated(item, root);
    }
    if (this.#take(/\(/y)) {
      const inner = this.#or();
      this.#expect(/\)/y);
      return inner;
    }
    const path = this.#path();
    const left = this.#operand(path);
    const pattern = this.#take(/=~\s*\/((?:[^/\\]|\\.)*)\/([a-z]*)/y);
    if (pattern) {
      const regex = javaRegex(pattern[2] ? `(?${pattern[2]})${pattern[1]}` : pattern[1], { whole: true });
      return (item, root) => {
        const value = left(item, root) ?? '';
        return regex.test(Array.isArray(value) || value instanceof Map ? '' : value.toString());
      };
    }
    const operator = this.#take(COMPARISON)?.[0].toLowerCase();
    if (!operator) return path ? existenceTest(path) : this.#fail();
    const compare = comparisons[operator];
    const right = this.#operand(this.#path());
    return (item, root) => compare(left(item, root), right(item, root));
  }

  #path(): InnerPath | undefined {
    const start = this.#take(/[$@]/y)?.[0];
    if (start === '$') this.#rootUses++;
    return start ? { steps: this.#steps(false), isFromRoot: start === '$' } : undefined;
  }

  #operand(path: InnerPath | undefined): Operand {
    if (!path) {
      const constant = this.#constant();
      return () => constant;
    }
    const find = finder(path, { leafIsNull: this.leafIsNull });
    return path.steps.every(isDefinite) ? (item, root) => find(item, root)?.[0] : find;
  }

  #constant(): Json {
    const word = this.#take(/true|false|null/y)?.[0];
    if (word) return word === 'null' ? null : word === 'true';
    if (this.#take(/(?=\{)/y)) return this.#object();
    if (!this.#take(/\[/y)) return this.#string() ?? new JsonNumber(this.#expect(/-?[\d.]+([eE][+-]?\d+)?/y)[0]);
    const items: Json[] = [];
    for (; !this.#take(/]/y); this.#take(/,/y)) items.push(this.#constant());
    return items;
  }

  #object(): Json {
    const parser = Object.assign(new JsonParser(), { text: this.text, at: this.#at, isWhole: true });
    const value = parser.value(undefined);
    this.#at = parser.at;
    return value;
  }

  #string(): string | undefined {
    const match = this.#take(STRING);
    return match && unescaped(match[1] ?? match[2], '');
  }

  #take(token: RegExp): RegExpExecArray | undefined {
    while (this.text[this.#at] === ' ') this.#at++;
    token.lastIndex = this.#at;
    const match = token.exec(this.text) ?? undefined;
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #expect(token: RegExp): RegExpExecArray {
    return this.#take(token) ?? this.#fail();
  }

  #fail(): never {
    throw new UnsupportedError(`The JSON path ${this.text}, at character ${this.#at + 1},`);
  }
}

export function parsePath(path: string, leafIsNull = true): PathStep[] {
  const text = path.trim();
  const reader = new PathParser(/^[$@]/.test(text) ? text : `$.${text}`, leafIsNull);
  return withinStack('The JSON path is nested too deeply.', () => reader.whole());
}
