// Gson's tree of elements. It does not map JSON to the user's own classes.
import { JsonNumber, type Json } from '../../../formats/json/value.js';
import { Decimal } from '../../../values/decimal.js';
import { UnsupportedError } from '../../../values/errors.js';
import { JavaIterator, List } from '../collections.js';
import { JavaMap, setOf } from '../maps.js';
import { badNumber, lowInt } from '../numbers.js';
import { classOf, raise } from '../objects.js';
import { defineClass, typeNamed, type JavaType } from '../types.js';
import { jsonOf, parseJson } from './convert.js';

/** An element shares its maps and arrays with those that it was taken from or added to. */
class Element<Value extends Json = Json> {
  constructor(readonly value: Value) {}

  get javaType(): JavaType {
    const { value } = this;
    if (value instanceof Map) return typeNamed('JsonObject');
    if (Array.isArray(value)) return typeNamed('JsonArray');
    return typeNamed(value === null ? 'JsonNull' : 'JsonPrimitive');
  }

  get text(): string {
    const { value } = this;
    if (Array.isArray(value) && value.length === 1) return new Element(value[0]).text;
    if (!this.is('JsonPrimitive')) raise('UnsupportedOperationException', this.javaType.simpleName);
    return typeof value === 'string' ? value : this.toString();
  }

  get decimal(): Decimal {
    return Decimal.parse(this.text) ?? badNumber(this.text);
  }

  is(id: string): boolean {
    return this.javaType === typeNamed(id);
  }

  as<Wanted extends Json>(id: string): Element<Wanted> {
    if (!this.is(id)) raise('IllegalStateException', `Not a ${id}: ${this.toString()}`);
    return this as Element as Element<Wanted>;
  }

  equals(other: unknown): boolean {
    return other instanceof Element && other.toString() === this.toString();
  }

  toString(): string {
    return new Gson({ keepsNulls: true, escapesHtml: false }).write(this.value);
  }
}

type Members = Map<string, Json>;

/** It is also its own builder. */
class Gson {
  constructor(readonly options: { keepsNulls?: boolean; escapesHtml?: boolean; indents?: boolean } = {}) {}

  with(changes: Gson['options']): this {
    Object.assign(this.options, changes);
    return this;
  }

  write(value: Json, indent = '\n'): string {
    const { keepsNulls, escapesHtml = true, indents } = this.options;
    const inner = `${indent}  `;
    const enclosed = (brackets: string, items: string[]): string =>
      brackets[0] + (indents && items.length ? inner + items.join(`,${inner}`) + indent : items.join()) + brackets[1];
    if (Array.isArray(value))
      return enclosed(
        '[]',
        value.map((item) => this.write(item, inner)),
      );
    if (value instanceof Map) {
      const members = [...value].filter(([, item]) => keepsNulls || item !== null);
      const colon = indents ? ': ' : ':';
      return enclosed(
        '{}',
        members.map(([key, item]) => this.write(key) + colon + this.write(item, inner)),
      );
    }
    if (value instanceof JsonNumber) return value.source;
    const escaped = escapesHtml ? /[<>&='\u2028\u2029]/g : /[\u2028\u2029]/g;
    return JSON.stringify(value).replace(escaped, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
  }
}

const treeOf = (object: unknown): Json =>
  jsonOf(object, (other) => {
    if (other instanceof Element) return other.value as Json;
    throw new UnsupportedError(`Writing an object of the class ${classOf(other)?.name} with Gson`);
  });

function mapOf(members: Members, convert: (item: Json) => unknown): JavaMap {
  const map = new JavaMap('LinkedHashMap', 'insertion');
  for (const [key, item] of members) map.put(key, convert(item));
  return map;
}

/** What Gson makes of JSON for a Map, a List or an Object. Every number is a Double. */
function plainOf(value: Json): unknown {
  if (Array.isArray(value)) return new List(value.map(plainOf));
  if (value instanceof JsonNumber) return Number(value.source);
  return value instanceof Map ? mapOf(value, plainOf) : value;
}

const parse = (text: string): Element => new Element(text.trim() ? parseJson(text, 'JsonSyntaxException') : null);

function fromJson(text: string | null, type: JavaType): unknown {
  if (!text?.trim()) return null;
  const element = parse(text);
  if (type.isA(typeNamed('JsonElement')))
    return element.javaType.isA(type) ? element : raise('JsonSyntaxException', `Expected a ${type.name}.`);
  if (/^(Object|Map|List|ArrayList|LinkedHashMap)$/.test(type.simpleName)) return plainOf(element.value);
  throw new UnsupportedError(`Reading an object of the class ${type.name} with Gson`);
}

declare module '../signatures.js' {
  interface Held {
    JsonElement: Element;
    JsonPrimitive: Element;
    JsonObject: Element<Members>;
    JsonArray: Element<Json[]>;
    Gson: Gson;
  }
}

const inGson = (...names: string[]): string[] => names.map((name) => `com.google.gson.${name}`);
const elementOf = (value: Json | undefined): Element | null => (value === undefined ? null : new Element(value));
const parents = ['JsonElement'];

defineClass(
  'JsonElement',
  inGson('JsonElement'),
  {},
  {
    'boolean isJsonObject()': (self) => self.is('JsonObject'),
    'boolean isJsonArray()': (self) => self.is('JsonArray'),
    'boolean isJsonPrimitive()': (self) => self.is('JsonPrimitive'),
    'boolean isJsonNull()': (self) => self.is('JsonNull'),
    'JsonObject getAsJsonObject()': (self) => self.as<Members>('JsonObject'),
    'JsonArray getAsJsonArray()': (self) => self.as<Json[]>('JsonArray'),
    'JsonPrimitive getAsJsonPrimitive()': (self) => self.as('JsonPrimitive'),
    'String getAsString()': (self) => self.text,
    'boolean getAsBoolean()': (self) => self.text.toLowerCase() === 'true',
    'int getAsInt()': (self) => lowInt(self.decimal.toLong()),
    'long getAsLong()': (self) => self.decimal.toLong(),
    'double getAsDouble()': (self) => self.decimal.toNumber(),
    'BigDecimal getAsBigDecimal()': (self) => self.decimal,
  },
);

defineClass('JsonNull', inGson('JsonNull'), { parents }, { 'static JsonElement INSTANCE': () => new Element(null) });

defineClass(
  'JsonPrimitive',
  inGson('JsonPrimitive'),
  { parents },
  {
    'new(Object)': (object) => new Element(treeOf(object)),
    'boolean isString()': ({ value }) => typeof value === 'string',
    'boolean isBoolean()': ({ value }) => typeof value === 'boolean',
    'boolean isNumber()': ({ value }) => typeof value === 'number' || value instanceof JsonNumber,
  },
);

defineClass(
  'JsonObject',
  inGson('JsonObject'),
  { parents },
  {
    'new()': () => new Element<Members>(new Map()),
    'int size()': ({ value }) => value.size,
    'boolean has(String)': ({ value }, name) => value.has(name),
    'JsonElement get(String)': ({ value }, name) => elementOf(value.get(name)),
    'JsonObject getAsJsonObject(String)': ({ value }, name) =>
      elementOf(value.get(name))?.as<Members>('JsonObject') ?? null,
    'JsonArray getAsJsonArray(String)': ({ value }, name) =>
      elementOf(value.get(name))?.as<Json[]>('JsonArray') ?? null,
    'void add|addProperty(String,Object)': ({ value }, name, object) => value.set(name, treeOf(object)),
    'JsonElement remove(String)'({ value }, name) {
      const removed = elementOf(value.get(name));
      value.delete(name);
      return removed;
    },
    'Set keySet()': ({ value }) => setOf([...value.keys()], 'Set', 'insertion'),
    'Set entrySet()': ({ value }) => setOf(mapOf(value, elementOf).entries, 'Set', 'insertion'),
  },
);

defineClass(
  'JsonArray',
  inGson('JsonArray'),
  { parents },
  {
    'new()': () => new Element<Json[]>([]),
    'int size()': ({ value }) => value.length,
    'JsonElement get(int)': ({ value }, index) => elementOf(value[new List(value).checked(index)]),
    'void add(Object)': ({ value }, object) => value.push(treeOf(object)),
    'Iterator iterator()': ({ value }) => new JavaIterator(new List(value.map(elementOf))),
  },
);

defineClass(
  'GsonParser',
  inGson('JsonParser'),
  {},
  {
    'new()': () => ({ javaType: typeNamed('GsonParser') }),
    'JsonElement parse(String)': (_, text) => parse(text),
    'static JsonElement parseString(String)': parse,
  },
);

defineClass(
  'Gson',
  inGson('Gson', 'GsonBuilder'),
  { heldBy: Gson },
  {
    'new()': () => new Gson(),
    'Gson serializeNulls()': (self) => self.with({ keepsNulls: true }),
    'Gson disableHtmlEscaping()': (self) => self.with({ escapesHtml: false }),
    'Gson setPrettyPrinting()': (self) => self.with({ indents: true }),
    'Gson create()': (self) => new Gson({ ...self.options }),
    'String toJson(Object)': (self, object) => self.write(treeOf(object)),
    'JsonElement toJsonTree(Object)': (_, object) => new Element(treeOf(object)),
    'Object fromJson(String?,Class)': (_, text, type) => fromJson(text, type),
  },
);
