import { availableParallelism } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { roundToLong } from '../../values/long.js';
import { platform } from '../../values/platform.js';
import { running } from '../host/context.js';
import { Sink } from './files.js';
import { raise } from './objects.js';
import { decoded } from './strings.js';
import { defineClass, typeNamed } from './types.js';

function arraycopy(source: unknown[], from: number, target: unknown[], to: number, count: number): void {
  if (Math.min(from, to, count) < 0 || from + count > source.length || to + count > target.length)
    raise('ArrayIndexOutOfBoundsException', 'arraycopy: the range is out of bounds');
  source.slice(from, from + count).forEach((item, i) => (target[to + i] = item));
}

const standardOutput = new Sink((bytes) => running.context.print(decoded(bytes)));

defineClass(
  'System',
  'java.lang.System',
  { hasEffects: true },
  {
    'static OutputStream out|err': () => standardOutput,
    'static long currentTimeMillis()': () => platform.now(),
    'static long nanoTime()': () => roundToLong(performance.now() * 1e6),
    'static String lineSeparator()': () => '\n',
    'static String getenv(String)': (name) => (Object.hasOwn(process.env, name) ? (process.env[name] as string) : null),
    'static String getProperty(String,String?=)': (name, fallback = null) =>
      Object.hasOwn(platform.settings.properties, name) ? platform.property(name) : fallback,
    'static void setProperty(String,String)': (name, value) => running.context.setProperty(name, value),
    'static void arraycopy(Object,int,Object,int,int)': (source, from, target, to, count) =>
      arraycopy(source as unknown[], from, target as unknown[], to, count),
    'static void gc()': () => undefined,
  },
);

defineClass(
  'Rhino',
  'org.mozilla.javascript.Context',
  {},
  {
    'static Rhino getCurrentContext()': () => ({ javaType: typeNamed('Rhino') }),
    'String getImplementationVersion()': () => `samovar on V8 ${process.versions.v8}`,
  },
);

defineClass(
  'Thread',
  'java.lang.Thread',
  { hasEffects: true },
  {
    'static void sleep(long)': (millis) => running.context.sleep(Number(millis)),
  },
);

defineClass(
  'Runtime',
  'java.lang.Runtime',
  {},
  {
    'static Runtime getRuntime()': () => ({ javaType: typeNamed('Runtime') }),
    'int availableProcessors()': availableParallelism,
    'long maxMemory()': () => getHeapStatistics().heap_size_limit,
    'long totalMemory()': () => getHeapStatistics().total_heap_size,
    'long freeMemory()': () => getHeapStatistics().total_heap_size - getHeapStatistics().used_heap_size,
  },
);
