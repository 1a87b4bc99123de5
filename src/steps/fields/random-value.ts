import { defineStep } from '../../engine/define-step.js';
import { choice, list, text } from '../../engine/settings.js';
import { field } from '../../values/field.js';
import { platform } from '../../values/platform.js';
import type { Value, ValueType } from '../../values/value.js';
import { adding } from './shared/added-values.js';

const below = (limit: number): number => Math.floor(platform.random() * limit);

function digits(count: number, radix: number): string {
  let text = '';
  while (text.length < count)
    text += below(radix ** 6)
      .toString(radix)
      .padStart(6, '0');
  return text.slice(0, count);
}

const uuidTail = (): string => `${(0x8000 + below(0x4000)).toString(16)}-${digits(12, 16)}`;

/** A UUID of version 1 counts tenths of microseconds from October 1582. */
function timeBasedUuid(): string {
  const ticks = BigInt(platform.now() + 12_219_292_800_000) * 10_000n + BigInt(below(10_000));
  const time = ticks.toString(16).padStart(15, '0');
  return `${time.slice(7)}-${time.slice(3, 7)}-1${time.slice(0, 3)}-${uuidTail()}`;
}

const kinds = {
  'random number': ['Number', 10, () => platform.random()],
  'random integer': ['Integer', 10, () => below(2 ** 32) - 2 ** 31],
  'random string': ['String', 13, () => `${below(8)}${digits(12, 32)}`.replace(/^0+(?=.)/, '')],
  'random uuid': ['String', 36, timeBasedUuid],
  'random uuid4': ['String', 36, () => `${digits(8, 16)}-${digits(4, 16)}-4${digits(3, 16)}-${uuidTail()}`],
  // The code of nothing under a random key that is then thrown away is so many random bytes.
  'random machmacmd5': ['String', 100, () => digits(32, 16)],
  'random machmacsha1': ['String', 100, () => digits(40, 16)],
} satisfies Record<string, [type: ValueType, length: number, make: () => Value]>;

export default defineStep({
  type: 'RandomValue',
  summary: 'Adds random values to each row, or puts them out as one row if no hop leads to it.',
  differences: ["A time-based UUID ends in random digits, not in the machine's network address."],
  settings: {
    fields: list('fields/field', {
      name: text('name'),
      kind: choice('type', Object.keys(kinds) as (keyof typeof kinds)[]),
    }),
  },
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(
      ...settings.fields.map(({ name, kind }) => {
        const [type, length] = kinds[kind];
        return field(name, type, { length, precision: type === 'Number' ? 5 : 0 });
      }),
    ),
  create: ({ settings, step }) =>
    adding(
      step,
      settings.fields.map(({ kind }) => kinds[kind][2]),
    ),
});
