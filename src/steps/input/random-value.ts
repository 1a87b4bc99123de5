import { choice, defineStep, list, newField, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { platform } from '../../values/platform.js';
import type { Value, ValueType } from '../../values/value.js';
import { addComputedValues } from '../shared/added-values.js';

const randomBelow = (limit: number): number => Math.floor(platform.random() * limit);

const DIGITS = Buffer.from('0123456789abcdefghijklmnopqrstuv');

/**
 * Makes random texts that follow a pattern. `x` stands for a hexadecimal digit, `y` for one from 8 to b, `o` for an octal
 * digit and `v` for a digit of base 32. One random number gives five bits each to six characters.
 */
function randomText(pattern: string): () => string {
  const text = Buffer.from(pattern);
  const masks = Uint8Array.from(pattern, (letter) => ({ x: 15, y: 3, o: 7, v: 31 })[letter] ?? 0);
  return () => {
    for (let i = 0, bits = 0; i < masks.length; i++, bits >>= 5) {
      if (i % 6 === 0) bits = randomBelow(2 ** 30);
      if (masks[i]) text[i] = DIGITS[(masks[i] === 3 ? 8 : 0) + (bits & masks[i])];
    }
    return text.toString('latin1');
  };
}

const uuidTail = randomText('yxxx-xxxxxxxxxxxx');
const base32 = randomText('ovvvvvvvvvvvv');

/** A UUID of version 1 counts tenths of microseconds from October 1582. */
function timeBasedUuid(): string {
  const ticks = BigInt(platform.now() + 12_219_292_800_000) * 10_000n + BigInt(randomBelow(10_000));
  const time = ticks.toString(16).padStart(15, '0');
  return `${time.slice(7)}-${time.slice(3, 7)}-1${time.slice(0, 3)}-${uuidTail()}`;
}

const kinds = {
  'random number': { type: 'Number', length: 10, make: () => platform.random() },
  'random integer': { type: 'Integer', length: 10, make: () => randomBelow(2 ** 32) - 2 ** 31 },
  'random string': { type: 'String', length: 13, make: () => base32().replace(/^0+(?=.)/, '') },
  'random uuid': { type: 'String', length: 36, make: timeBasedUuid },
  'random uuid4': { type: 'String', length: 36, make: randomText('xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx') },
  // Kettle signs an empty message with a random key that it then discards, so the result is only random bytes.
  'random machmacmd5': { type: 'String', length: 100, make: randomText('x'.repeat(32)) },
  'random machmacsha1': { type: 'String', length: 100, make: randomText('x'.repeat(40)) },
} satisfies Record<string, { type: ValueType; length: number; make: () => Value }>;

export default defineStep({
  type: 'RandomValue',
  name: 'Generate random value',
  kind: 'transform',
  summary: 'Adds random values to each row, or outputs them as one row if the step has no input.',
  differences: ["A time-based UUID ends in random digits, not in the machine's network address."],
  settings: {
    fields: list(
      'fields/field',
      {
        name: newField('name', { label: 'Name' }),
        kind: choice('type', Object.keys(kinds) as (keyof typeof kinds)[], {
          label: 'Type',
          choiceLabels: { 'random machmacmd5': 'random key (HmacMD5)', 'random machmacsha1': 'random key (HmacSHA1)' },
        }),
      },
      { label: 'Fields' },
    ),
  },
  flow: rowForRow,
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(
      ...settings.fields.map(({ name, kind }) => {
        const { type, length } = kinds[kind];
        return field(name, type, { length, precision: type === 'Number' ? 5 : 0 });
      }),
    ),
  create: ({ settings, step }) =>
    addComputedValues(
      step,
      settings.fields.map(({ kind }) => kinds[kind].make),
    ),
});
