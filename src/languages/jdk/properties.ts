import { parseProperties } from '../../project/environment.js';
import { List, JavaIterator } from './collections.js';
import { Reader } from './io/text-streams.js';
import { JavaMap, setOf } from './maps.js';
import { defineClass } from './types.js';

declare module './signatures.js' {
  interface Held {
    Properties: JavaMap;
  }
}

export function mapOf(values: object, map = new JavaMap()): JavaMap {
  for (const [name, value] of Object.entries(values)) map.put(name, value);
  return map;
}

const namesIn = ({ entries }: JavaMap): unknown[] => entries.map(({ key }) => key);

defineClass(
  'Properties',
  'java.util.Properties',
  { parents: ['Map'] },
  {
    'new()': () => new JavaMap('Properties'),
    'void load(InputStream)': (self, source) => mapOf(parseProperties(Reader.over(source, 'ISO-8859-1').take()), self),
    'void load(Reader)': (self, reader) => mapOf(parseProperties(reader.take()), self),
    'String getProperty(String,String?=)'(self, name, fallback = null) {
      const value = self.find(name)?.value;
      return typeof value === 'string' ? value : fallback;
    },
    'Object setProperty(String,String)': (self, name, value) => self.put(name, value),
    'Iterator propertyNames|keys()': (self) => new JavaIterator(new List(namesIn(self))),
    'Set stringPropertyNames()': (self) => setOf(namesIn(self)),
  },
);
