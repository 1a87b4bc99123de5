import { EOL } from 'node:os';
import { longOf, roundToLong } from '../../values/long.js';
import { platform } from '../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../values/time-units.js';
import type { Long } from '../../values/value.js';
import { running } from '../host/context.js';
import { Sink } from './io/byte-streams.js';
import { JavaMap } from './maps.js';
import { raise } from './objects.js';
import { mapOf } from './properties.js';
import { decoded } from './strings.js';
import { defineClass, namedConstants, typeNamed } from './types.js';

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
    'static String lineSeparator()': () => EOL,
    'static String getenv(String)': (name) => (Object.hasOwn(process.env, name) ? (process.env[name] as string) : null),
    'static Map getenv()': () => mapOf(process.env),
    'static Properties getProperties()': () => mapOf(platform.settings.properties, new JavaMap('Properties')),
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

const unitMillis = { MILLISECONDS: 1, SECONDS: SECOND, MINUTES: MINUTE, HOURS: HOUR, DAYS: DAY };
type TimeUnit = keyof typeof unitMillis;

declare module './signatures.js' {
  interface Held {
    TimeUnit: TimeUnit;
  }
}

const convert = (count: Long, from: TimeUnit, to: TimeUnit): Long =>
  longOf((BigInt(count) * BigInt(unitMillis[from])) / BigInt(unitMillis[to]));

defineClass(
  'TimeUnit',
  'java.util.concurrent.TimeUnit',
  { hasEffects: true },
  {
    'void sleep(long)': (unit, count) => running.context.sleep(Number(count) * unitMillis[unit]),
    'long convert(long,TimeUnit)': (unit, count, from) => convert(count, from, unit),
    'long toMillis(long)': (unit, count) => convert(count, unit, 'MILLISECONDS'),
    'long toSeconds(long)': (unit, count) => convert(count, unit, 'SECONDS'),
    'long toMinutes(long)': (unit, count) => convert(count, unit, 'MINUTES'),
    'long toHours(long)': (unit, count) => convert(count, unit, 'HOURS'),
    'long toDays(long)': (unit, count) => convert(count, unit, 'DAYS'),
    ...namedConstants('TimeUnit', Object.keys(unitMillis)),
  },
);
