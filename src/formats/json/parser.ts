import { codeAt } from '../../values/text.js';
import { JsonNumber, unescaped, type Json } from './value.js';

/** The keys to keep in an object, and for each key what to keep of its value. Undefined keeps everything. */
export type Shape = { keys: string[]; shapes: Shape[] } | undefined;

/** The keys to look for in an object. Each has a slot for its value, or further keys to look for inside the value. */
export interface Capture {
  keys: string[];
  targets: (number | Capture)[];
  /** The value that a slot gets if the object lacks its key. */
  missing: null | undefined;
}

/** Thrown when the parser runs out of text before the input has ended. */
export const NEEDS_MORE = new Error('More text is needed.');

const QUOTE = 34;
const APOSTROPHE = 39;
const COMMA = 44;
const MINUS = 45;
const ZERO = 48;
const NINE = 57;
const COLON = 58;
const BACKSLASH = 92;
export const OPEN_ARRAY = 91;
export const OPEN_OBJECT = 123;
const CLOSE_ARRAY = 93;
const CLOSE_OBJECT = 125;
const END = -1;
const SEMICOLON = 59;
const SMALL_A = 97;
const NO_KEYS: string[] = [];
const MAX_DEPTH = 1000;
const NUMBER = /^-?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?$/;
const WORDS = new Map<string, Json>([
  ['null', null],
  ['true', true],
  ['false', false],
]);

/** Whether a character is one that is usual in numbers, `true`, `false` and `null`. */
const isPlain = (code: number): boolean => (code >= MINUS && code <= NINE) || (code >= SMALL_A && code < OPEN_OBJECT);

const endsValue = (code: number): boolean => code === COMMA || code === CLOSE_OBJECT || code === CLOSE_ARRAY;

/**
 * Reads JSON from text that may come in parts, building only what a shape asks for. Like Kettle, it accepts single
 * quotes, bare keys and values, extra commas and line breaks in strings.
 */
export class JsonParser {
  text = '';
  at = 0;
  /** Whether `text` reaches to the end of the input. */
  isWhole = false;
  #linesBefore = 0;
  #hasEscape = false;

  /** Starts on another document. */
  reset(text: string, isWhole: boolean): void {
    this.text = text;
    this.isWhole = isWhole;
    this.at = this.#linesBefore = 0;
  }

  /** Drops what has been read, and adds text. */
  refill(more: string[]): void {
    this.#linesBefore = this.#line - 1;
    this.text = [this.text.slice(this.at), ...more].join('');
    this.at = 0;
  }

  /** Skips white space, and returns the next character without consuming it. */
  peek(): number {
    const { text } = this;
    for (let at = this.at; at < text.length; at++) {
      const code = codeAt(text, at);
      if (code <= 32) continue;
      this.at = at;
      return code;
    }
    if (!this.isWhole) throw NEEDS_MORE;
    this.at = text.length;
    return END;
  }

  /** Reads the bracket that closes what `opener` opened, if it comes next. */
  closes(opener: number): boolean {
    let code = this.peek();
    for (; code === COMMA; code = this.peek()) this.at++;
    // In ASCII, each closing bracket is two places after its opening one.
    if (code !== opener + 2) return false;
    this.at++;
    return true;
  }

  /** Reads the comma after an item, unless a closing bracket follows the item. */
  separator(opener: number): void {
    const code = this.peek();
    if (code === COMMA) this.at++;
    else if (code !== opener + 2) this.#fail(`a comma or ${String.fromCharCode(opener + 2)}`);
  }

  key(): string {
    const code = this.peek();
    const key = code === QUOTE || code === APOSTROPHE ? this.#string(code, true) : this.#word(true);
    this.#colon();
    return key;
  }

  /** Reads a value. If `keeps` is false, it only checks the syntax and builds nothing. */
  value(shape: Shape, keeps = true, depth = 0): Json {
    const code = this.peek();
    if (code === QUOTE || code === APOSTROPHE) return this.#string(code, keeps);
    if (code !== OPEN_OBJECT && code !== OPEN_ARRAY) return this.#literal();
    if (depth > MAX_DEPTH) this.#fail(`at most ${MAX_DEPTH} levels`);
    this.at++;
    return code === OPEN_OBJECT ? this.#object(shape, keeps, depth + 1) : this.#array(shape, keeps, depth + 1);
  }

  /** Reads the wanted members of a value into their slots, without building the objects around them. */
  capture({ keys, targets, missing }: Capture, slots: (Json | undefined)[]): void {
    if (this.peek() !== OPEN_OBJECT) {
      this.value(undefined, false);
      return;
    }
    for (const target of targets) if (typeof target === 'number') slots[target] = missing;
    for (this.at++; !this.closes(OPEN_OBJECT); this.separator(OPEN_OBJECT)) {
      const index = this.#keyAmong(keys);
      const target = index < 0 ? undefined : targets[index];
      if (typeof target === 'number') slots[target] = this.value(undefined);
      else if (target) this.capture(target, slots);
      else this.value(undefined, false);
    }
  }

  /** Throws if the document is plain text, such as an error page. Kettle accepts that, and finds nothing in it. */
  start(): void {
    const code = this.peek();
    if (code === OPEN_OBJECT || code === OPEN_ARRAY || code === QUOTE || code === APOSTROPHE) return;
    const { at } = this;
    const isText = typeof this.#literal() === 'string';
    this.at = at;
    if (isText) this.#fail('a value');
  }

  /** Allows only stray punctuation after the document. Anything else may be data, which Kettle would drop. */
  end(): void {
    for (let code = this.peek(); endsValue(code) || code === SEMICOLON; code = this.peek()) this.at++;
    if (this.peek() !== END) this.#fail('the end of the document');
  }

  #array(shape: Shape, keeps: boolean, depth: number): Json {
    const items: Json[] | null = keeps ? [] : null;
    for (; !this.closes(OPEN_ARRAY); this.separator(OPEN_ARRAY)) {
      const item = this.value(shape, keeps, depth);
      items?.push(item);
    }
    return items;
  }

  #object(shape: Shape, keeps: boolean, depth: number): Json {
    const members = keeps ? new Map<string, Json>() : null;
    for (; !this.closes(OPEN_OBJECT); this.separator(OPEN_OBJECT)) {
      if (members && !shape) {
        members.set(this.key(), this.value(undefined, true, depth));
        continue;
      }
      const index = this.#keyAmong(members && shape ? shape.keys : NO_KEYS);
      if (members && shape && index >= 0) members.set(shape.keys[index], this.value(shape.shapes[index], true, depth));
      else this.value(undefined, false, depth);
    }
    return members;
  }

  /** Reads a key and returns its index in a list, or -1. It usually does so without making a string of the key. */
  #keyAmong(keys: string[]): number {
    if (this.peek() !== QUOTE) return keys.indexOf(this.key());
    const { text } = this;
    const start = this.at + 1;
    const length = this.#closingQuote(QUOTE, start) - start;
    if (this.#hasEscape) return keys.indexOf(this.key());
    this.at += length + 2;
    this.#colon();
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if (key.length !== length) continue;
      let same = 0;
      while (same < length && codeAt(key, same) === codeAt(text, start + same)) same++;
      if (same === length) return index;
    }
    return -1;
  }

  #colon(): void {
    if (this.peek() !== COLON) this.#fail('a colon');
    this.at++;
  }

  #string(quote: number, keeps: boolean): string {
    const start = this.at + 1;
    const end = this.#closingQuote(quote, start);
    this.at = end + 1;
    if (!keeps) return '';
    const raw = this.text.slice(start, end);
    return this.#hasEscape ? unescaped(raw) : raw;
  }

  #closingQuote(quote: number, start: number): number {
    const { text } = this;
    this.#hasEscape = false;
    for (let at = start; at < text.length; at++) {
      const code = codeAt(text, at);
      if (code === quote) return at;
      if (code !== BACKSLASH) continue;
      this.#hasEscape = true;
      at++;
    }
    if (!this.isWhole) throw NEEDS_MORE;
    return this.#fail('a string that is closed');
  }

  #literal(): Json {
    const { text, at: start } = this;
    const first = codeAt(text, start) === MINUS ? start + 1 : start;
    let at = first;
    let whole = 0;
    for (let code; at < text.length && (code = codeAt(text, at)) >= ZERO && code <= NINE; at++)
      whole = whole * 10 + code - ZERO;
    if (at > first && at - first < 16 && at < text.length && endsValue(codeAt(text, at))) {
      this.at = at;
      return first > start ? 0 - whole : whole;
    }
    const word = this.#word(false);
    if (at > first && NUMBER.test(word))
      return word.length < 16 && word.length === at - start ? Number(word) + 0 : new JsonNumber(word);
    const value = WORDS.get(word);
    return value === undefined ? word : value;
  }

  /** Reads a key or a value without quotes. A quote inside it is an error, because it means that a comma is missing. */
  #word(isKey: boolean): string {
    const { text, at: start } = this;
    let at = start;
    while (at < text.length && isPlain(codeAt(text, at))) at++;
    const plainEnd = at;
    for (let code; at < text.length && !endsValue((code = codeAt(text, at))) && !(isKey && code === COLON); at++) {
      if (code !== QUOTE && code !== OPEN_OBJECT && code !== OPEN_ARRAY) continue;
      this.at = at;
      this.#fail(isKey ? 'a colon' : 'a comma');
    }
    if (at === text.length && !this.isWhole) throw NEEDS_MORE;
    if (at === start) this.#fail(isKey ? 'a key' : 'a value');
    this.at = at;
    return at === plainEnd ? text.slice(start, at) : text.slice(start, at).trimEnd();
  }

  get #line(): number {
    let line = this.#linesBefore + 1;
    for (let at = -1; (at = this.text.indexOf('\n', at + 1)) >= 0 && at < this.at;) line++;
    return line;
  }

  #fail(expected: string): never {
    const found = this.text.slice(this.at, this.at + 20).split(/[\r\n]/)[0];
    throw new Error(`Line ${this.#line} is not valid JSON: expected ${expected}, found ${found || 'the end'}.`);
  }
}
