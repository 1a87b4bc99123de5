// json-simple, which comes with Kettle. Its objects and arrays are Java's maps and lists.
import { escapeJson, JsonNumber, jsonText, type Json } from '../../../formats/json/value.js';
import { attempt } from '../../../values/errors.js';
import { parseLong } from '../../../values/long.js';
import { List } from '../collections.js';
import { JavaMap } from '../maps.js';
import { Box } from '../objects.js';
import { defineClass, typeNamed } from '../types.js';
import { jsonOf, parseJson } from './convert.js';

const toJsonString = (object: unknown): string => jsonText(jsonOf(object));

class JsonObject extends JavaMap {
  constructor() {
    super('JSONObject');
  }

  override toString(): string {
    return toJsonString(this);
  }
}

class JsonArray extends List {
  constructor(items: unknown[] = []) {
    super(items, 'JSONArray');
  }

  override toString(): string {
    return toJsonString(this);
  }
}

function javaOf(value: Json): unknown {
  if (Array.isArray(value)) return new JsonArray(value.map(javaOf));
  if (typeof value === 'number') return new Box('Long', value);
  if (value instanceof JsonNumber) {
    const whole = parseLong(value.source);
    return whole === undefined ? Number(value.source) : new Box('Long', whole);
  }
  if (!(value instanceof Map)) return value;
  const object = new JsonObject();
  for (const [key, item] of value) object.put(key, javaOf(item));
  return object;
}

declare module '../signatures.js' {
  interface Held {
    JSONObject: JavaMap;
    JSONArray: List;
  }
}

const parse = (text: string): unknown => javaOf(parseJson(text, 'JsonParseException'));

defineClass(
  'JSONObject',
  'org.json.simple.JSONObject',
  { parents: ['HashMap'] },
  {
    'new()': () => new JsonObject(),
    'new(Map)': (other) => new JsonObject().putAll(other),
    'String toJSONString()': toJsonString,
    'static String toJSONString(Map?)': toJsonString,
    'static String escape(String)': escapeJson,
  },
);

defineClass(
  'JSONArray',
  'org.json.simple.JSONArray',
  { parents: ['ArrayList'] },
  {
    'new()': () => new JsonArray(),
    'String toJSONString()': toJsonString,
    'static String toJSONString(List?)': toJsonString,
  },
);

defineClass(
  'JSONValue',
  'org.json.simple.JSONValue',
  {},
  {
    'static Object parse(String)': (text) => attempt(() => parse(text)) ?? null,
    'static Object parseWithException(String)': parse,
    'static String toJSONString(Object)': toJsonString,
    'static String escape(String)': escapeJson,
  },
);

defineClass(
  'JSONParser',
  'org.json.simple.parser.JSONParser',
  {},
  {
    'new()': () => ({ javaType: typeNamed('JSONParser') }),
    'Object parse(String)': (_, text) => parse(text),
    'Object parse(Reader)': (_, reader) => parse(reader.take()),
  },
);
