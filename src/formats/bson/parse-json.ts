// Reads JSON as the legacy parser of MongoDB's Java driver does. It takes bare keys, single quotes and a comma at the end,
// and makes BSON values of objects such as { "$oid": "..." }.
import { Binary, BSONRegExp, Code, Decimal128, Double, MaxKey, MinKey, ObjectId, Timestamp } from 'mongodb';
import type { BsonDocument } from '../../io/network/mongodb.js';
import { ValueError } from '../../values/errors.js';
import { parseLong } from '../../values/long.js';
import { LEGACY_UUID, swappedHalves } from './uuid.js';

/** The most levels that a MongoDB document may have, with room for the operators around it. */
const MAX_DEPTH = 200;
const SHOWN_LENGTH = 30;

const BLANKS = /\s*/y;
const WORD = /null|NaN|true|false/y;
const NUMBER = /[+-]?\d+(\.\d*)?(e[+-]?\d+)?/iy;
const BARE_KEY = /[^:\s'"][^:\s]*/y;
const ISO_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d))?$/;

const words: Record<string, unknown> = { null: null, NaN: new Double(NaN), true: true, false: false };
const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([^]))/g, (_, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (escapes[letter] ?? letter),
  );

function longOfText(text: string): bigint {
  const value = parseLong(text);
  if (value === undefined) throw new ValueError(`"${text}" is not a whole number of 64 bits.`);
  return BigInt(value);
}

function dateOf(value: unknown): Date {
  const isText = typeof value === 'string';
  const date = new Date(isText && ISO_TIME.test(value) ? value : Number(isText ? NaN : value));
  if (Number.isNaN(date.getTime()))
    throw new ValueError(`"${String(value)}" is not a $date. Write it as 2024-12-31T23:59:59Z, or in milliseconds.`);
  return date;
}

function binaryOf(base64: string, type: unknown): Binary {
  return new Binary(Buffer.from(base64, 'base64'), typeof type === 'string' ? parseInt(type, 16) : Number(type ?? 0));
}

function uuidOf(text: string): Binary {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) throw new ValueError(`"${text}" is not a $uuid.`);
  return new Binary(swappedHalves(Buffer.from(text.replaceAll('-', ''), 'hex')), LEGACY_UUID);
}

const timestampOf = (seconds: unknown, ordinal: unknown): object =>
  new Timestamp({ t: Number(seconds), i: Number(ordinal) });

/** The value that an object stands for. One that also has operators, as `$regex` may, stays an object. */
function valueOf(object: BsonDocument): unknown {
  const text = (key: string): string => object.get(key) as string;
  const hasText = (key: string): boolean => typeof object.get(key) === 'string';
  const timestamp = object.get('$timestamp');
  if (hasText('$oid')) return ObjectId.createFromHexString(text('$oid'));
  if (object.has('$date')) return dateOf(object.get('$date'));
  if (hasText('$regex') && object.size === (object.has('$options') ? 2 : 1))
    return new BSONRegExp(text('$regex'), text('$options'));
  if (object.has('$ts')) return timestampOf(object.get('$ts'), object.get('$inc'));
  if (timestamp instanceof Map) return timestampOf(timestamp.get('t'), timestamp.get('i'));
  if (hasText('$code')) return new Code(text('$code'), object.get('$scope') as BsonDocument | undefined);
  if (object.has('$minKey')) return new MinKey();
  if (object.has('$maxKey')) return new MaxKey();
  if (hasText('$uuid')) return uuidOf(text('$uuid'));
  if (hasText('$binary')) return binaryOf(text('$binary'), object.get('$type'));
  if (object.get('$undefined') === true) return null;
  if (hasText('$numberLong')) return longOfText(text('$numberLong'));
  if (hasText('$numberDecimal')) return Decimal128.fromString(text('$numberDecimal'));
  return object;
}

class Parser {
  at = 0;

  constructor(private readonly text: string) {}

  value(depth = 0): unknown {
    if (depth > MAX_DEPTH) throw new ValueError(`The JSON has more than ${MAX_DEPTH} levels.`);
    if (this.#skips('{')) return this.#object(depth);
    if (this.#skips('[')) return this.#array(depth);
    const quoted = this.#quoted();
    if (quoted !== undefined) return quoted;
    const word = this.#match(WORD);
    return word ? words[word] : this.#number();
  }

  #object(depth: number): unknown {
    const object: BsonDocument = new Map();
    let hasOperator = false;
    this.#items('}', () => {
      const key = this.#quoted() ?? this.#match(BARE_KEY) ?? this.#fail('a key');
      if (!this.#skips(':')) this.#fail('a colon');
      object.set(key, this.value(depth + 1));
      hasOperator ||= key.startsWith('$');
    });
    return hasOperator ? valueOf(object) : object;
  }

  #array(depth: number): unknown[] {
    const items: unknown[] = [];
    this.#items(']', () => items.push(this.value(depth + 1)));
    return items;
  }

  #items(end: string, readItem: () => void): void {
    while (!this.#skips(end)) {
      readItem();
      if (!this.#skips(',') && this.text[this.at] !== end) this.#fail(`a comma or ${end}`);
    }
  }

  /** A 32-bit integer is a `number`, and a longer one is a `bigint`. */
  #number(): unknown {
    const digits = this.#match(NUMBER) ?? this.#fail('a value');
    const value = Number(digits);
    if (/[.e]/i.test(digits)) return new Double(value);
    return (value | 0) === value ? value | 0 : longOfText(digits);
  }

  #quoted(): string | undefined {
    const { text, at: start } = this;
    const quote = text[start];
    if (quote !== '"' && quote !== "'") return undefined;
    this.at++;
    while (this.at < text.length && text[this.at] !== quote) this.at += text[this.at] === '\\' ? 2 : 1;
    if (this.at >= text.length) this.#fail('a closing quote');
    return unescaped(text.slice(start + 1, this.at++));
  }

  /** Passes any blanks, and then the character if it is there. */
  #skips(character: string): boolean {
    this.#match(BLANKS);
    if (this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }

  #match(pattern: RegExp): string | undefined {
    const start = this.at;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  #fail(wanted: string): never {
    const rest = this.text.slice(this.at, this.at + SHOWN_LENGTH);
    const place = rest ? `at character ${this.at + 1}, before "${rest}"` : 'at its end';
    throw new ValueError(`The JSON lacks ${wanted} ${place}.`);
  }
}

/** Blank text is null. As in Kettle, whatever follows the first value is ignored. */
export const parseValue = (text: string): unknown => (text.trim() ? new Parser(text).value() : null);

function asDocument(value: unknown): BsonDocument {
  if (!(value instanceof Map)) throw new ValueError('The JSON is not a document, which starts with {.');
  return value as BsonDocument;
}

/** Blank text is an empty document. */
export const parseDocument = (text: string): BsonDocument =>
  text.trim() ? asDocument(parseValue(text)) : new Map<string, unknown>();

/** The documents in a text, whatever is between them. So a pipeline may or may not be in square brackets. */
export function parseDocuments(text: string): BsonDocument[] {
  const parser = new Parser(text);
  const documents: BsonDocument[] = [];
  for (let start = text.indexOf('{'); start >= 0; start = text.indexOf('{', parser.at)) {
    parser.at = start;
    documents.push(asDocument(parser.value()));
  }
  return documents;
}
