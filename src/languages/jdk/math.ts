import { addLongs, divideLongs, longOf, multiplyLongs, roundToLong, subtractLongs } from '../../values/long.js';
import { platform } from '../../values/platform.js';
import type { Long } from '../../values/value.js';
import { larger, lowInt, smaller, truncateToInt } from './numbers.js';
import { raise } from './objects.js';
import { constants, defineClass } from './types.js';

function floorDiv(a: Long, b: Long): Long {
  const truncated = b === 0 ? raise('ArithmeticException', '/ by zero') : divideLongs(a, b);
  return a < 0 !== b < 0 && multiplyLongs(truncated, b) !== a ? addLongs(truncated, -1) : truncated;
}

const floorMod = (a: Long, b: Long): Long => subtractLongs(a, multiplyLongs(floorDiv(a, b), b));

export const exactInt = (value: Long): number =>
  lowInt(value) === value ? value : raise('ArithmeticException', 'integer overflow');

export const exactLong = (value: bigint): Long =>
  BigInt.asIntN(64, value) === value ? longOf(value) : raise('ArithmeticException', 'long overflow');

const sameAsJavaScript = [
  'floor',
  'ceil',
  'sqrt',
  'cbrt',
  'exp',
  'expm1',
  'log',
  'log10',
  'log1p',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
  'sinh',
  'cosh',
  'tanh',
] as const;

defineClass(
  'Math',
  ['java.lang.Math', 'java.lang.StrictMath'],
  {},
  {
    'static int abs(int)': (value) => Math.abs(value) | 0,
    'static long abs(long)': (value) => (value < 0 ? subtractLongs(0, value) : value),
    'static double abs(double)': Math.abs,
    'static int max(int,int)': larger,
    'static long max(long,long)': larger,
    'static double max(double,double)': Math.max,
    'static int min(int,int)': smaller,
    'static long min(long,long)': smaller,
    'static double min(double,double)': Math.min,
    'static long round(double)': roundToLong,
    'static int round(float)': (value) => truncateToInt(Math.round(value)),
    'static double rint(double)': (value) =>
      Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value),
    'static double pow(double,double)': Math.pow,
    'static double atan2(double,double)': Math.atan2,
    'static double hypot(double,double)': Math.hypot,
    'static double signum(double)': Math.sign,
    'static double random()': () => platform.random(),
    'static double toRadians(double)': (degrees) => degrees * (Math.PI / 180),
    'static double toDegrees(double)': (radians) => radians * (180 / Math.PI),
    'static int floorDiv(int,int)': (a, b) => lowInt(floorDiv(a, b)),
    'static long floorDiv(long,long)': floorDiv,
    'static int floorMod(int,int)': (a, b) => lowInt(floorMod(a, b)),
    'static long floorMod(long,long)': floorMod,
    'static long addExact(long,long)': (a, b) => exactLong(BigInt(a) + BigInt(b)),
    'static long subtractExact(long,long)': (a, b) => exactLong(BigInt(a) - BigInt(b)),
    'static long multiplyExact(long,long)': (a, b) => exactLong(BigInt(a) * BigInt(b)),
    'static int addExact(int,int)': (a, b) => exactInt(a + b),
    'static int subtractExact(int,int)': (a, b) => exactInt(a - b),
    'static int multiplyExact(int,int)': (a, b) => exactInt(a * b + 0),
    'static int toIntExact(long)': exactInt,
    ...(Object.fromEntries(
      sameAsJavaScript.map((name) => [`static double ${name}(double)`, Math[name].bind(Math)]),
    ) as object),
    ...constants('double', { PI: Math.PI, E: Math.E }),
  },
);

/** Java's random number algorithm, so that a seed gives the same numbers as in Kettle. */
export class Random {
  #state: bigint;

  constructor(seed: Long = Math.floor(platform.random() * 2 ** 48)) {
    this.#state = BigInt.asUintN(48, BigInt(seed) ^ 0x5deece66dn);
  }

  next(bits: number): number {
    this.#state = BigInt.asUintN(48, this.#state * 0x5deece66dn + 11n);
    return Number(this.#state >> BigInt(48 - bits)) | 0;
  }

  below(bound: number): number {
    if (bound <= 0) raise('IllegalArgumentException', 'bound must be positive');
    if (!(bound & (bound - 1))) return Math.floor((bound * this.next(31)) / 2 ** 31);
    for (;;) {
      const bits = this.next(31);
      if (bits - (bits % bound) + bound - 1 < 2 ** 31) return bits % bound;
    }
  }
}

declare module './signatures.js' {
  interface Held {
    Random: Random;
  }
}

defineClass(
  'Random',
  'java.util.Random',
  { heldBy: Random },
  {
    'new(long=)': (seed) => new Random(seed),
    'int nextInt(int=)': (self, bound) => (bound === undefined ? self.next(32) : self.below(bound)),
    'long nextLong()': (self) => longOf((BigInt(self.next(32)) << 32n) + BigInt(self.next(32))),
    'double nextDouble()': (self) => (self.next(26) * 2 ** 27 + self.next(27)) / 2 ** 53,
    'float nextFloat()': (self) => self.next(24) / 2 ** 24,
    'boolean nextBoolean()': (self) => self.next(1) !== 0,
  },
);
