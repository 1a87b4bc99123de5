import {
  connection,
  defineStep,
  expanded,
  flag,
  group,
  newField,
  onlyIf,
  required,
  rowForRow,
  runsSql,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { widener } from '../../values/layout.js';
import { addLongs, multiplyLongs, parseLong } from '../../values/long.js';
import type { Long } from '../../values/value.js';

export default defineStep({
  type: 'Sequence',
  name: 'Add sequence',
  kind: 'transform',
  summary: 'Adds a field with the next number of a sequence.',
  settings: {
    name: newField('valuename', { label: 'Name of value' }),
    inDatabase: onlyIf(
      flag('use_database', { label: 'Use DB to get sequence' }),
      group('', {
        connection: connection('connection', { label: 'Connection' }),
        schema: expanded('schema', { label: 'Schema name', names: 'schema' }),
        name: required(expanded('seqname', { label: 'Sequence name' })),
      }),
    ),
    usesCounter: flag('use_counter', { label: 'Use counter to calculate sequence' }),
    counterName: expanded('counter_name', {
      label: 'Counter name (optional)',
      about: 'Steps with the same counter name share one counter. The default is the name of the new field.',
    }),
    first: expanded('start_at', { label: 'Start at value' }),
    increment: expanded('increment_by', { label: 'Increment by' }),
    last: expanded('max_value', { label: 'Maximum value', about: 'After this value, the counter starts again.' }),
  },
  flow: rowForRow,
  // A database sequence is not part of any transaction, so the batches of other steps cannot affect this one.
  effects: ({ inDatabase }) => (inDatabase ? [runsSql('write', inDatabase.connection, { once: true })] : []),
  keepsLazy: true,
  verify({ usesCounter, inDatabase }) {
    if (!usesCounter && !inDatabase) throw new Error('It uses neither a counter nor a database sequence.');
  },
  check({ settings }) {
    if (!settings.inDatabase) counterOf(settings);
  },
  async start({ settings, step }) {
    if (settings.inDatabase) {
      const { connection, schema, name } = settings.inDatabase;
      const database = await step.connect(connection);
      return (count: number) => database.nextValues(schema, name, count);
    }

    const own = counterOf(settings);
    const name = settings.counterName || settings.name;
    const counter = step.run.shared(`sequence ${name}`, () => own);
    if (counter.first !== own.first || counter.increment !== own.increment || counter.last !== own.last)
      throw new Error(`Another step uses the counter "${name}" with another start, increment or maximum.`);
    counter.users++;
    return counter;
  },
  layout: ({ settings, input }) => input.add(field(settings.name, 'Integer')),
  prepare: ({ started }) => ({ isOwnCounter: started instanceof Counter && started.users === 1 }),
  numbering({ settings, plan, input, output }) {
    const valueAt = plan.isOwnCounter ? counterOf(settings).formula() : undefined;
    if (!valueAt) return undefined;
    const widen = widener(input.size, output.size);
    return (row, rowsBefore) => {
      const wider = widen(row);
      wider[wider.length - 1] = valueAt(rowsBefore);
      return wider;
    };
  },
  create({ started: source, step }) {
    if (source instanceof Counter) {
      return {
        row(row) {
          row.push(source.next());
          return row;
        },
      };
    }
    return {
      async batch(rows) {
        const values = await source(rows.length);
        rows.forEach((row, i) => {
          row.push(values[i]);
          step.put(row);
        });
      },
    };
  },
});

const counterOf = ({ first, increment, last }: Record<'first' | 'increment' | 'last', string>): Counter =>
  new Counter(wholeNumber(first), wholeNumber(increment), wholeNumber(last));

function wholeNumber(text: string): Long {
  const value = parseLong(text);
  if (value === undefined)
    throw new Error(`The counter's start, increment and maximum must be whole numbers, not "${text}".`);
  return value;
}

class Counter {
  /** The number of step copies that take values from it. */
  users = 0;
  #value: Long;
  /** Between these bounds the counter has not passed its last value. They are numbers, which compare faster than bigints. */
  readonly #least: number;
  readonly #most: number;

  constructor(
    readonly first: Long,
    readonly increment: Long,
    readonly last: Long,
  ) {
    this.#value = first;
    this.#least = increment <= 0 && last < first ? Number(last) : -Infinity;
    this.#most = increment > 0 && last > first ? Number(last) : Infinity;
  }

  next(): Long {
    const value = this.#value;
    const following = addLongs(value, this.increment);
    const isWithin = typeof following === 'number' && following >= this.#least && following <= this.#most;
    this.#value = !isWithin && this.#isPast(following) ? this.first : following;
    return value;
  }

  /** What gives its value after some others. There is none if it could come near the end of 64 bits. */
  formula(): ((valuesBefore: number) => Long) | undefined {
    const { first, increment } = this;
    if (typeof first !== 'number' || typeof increment !== 'number') return undefined;
    if (Math.abs(first) > 2 ** 48 || Math.abs(increment) > 2 ** 10) return undefined;
    const span = increment > 0 ? this.#most - first : first - this.#least;
    const period = Math.floor(span / Math.abs(increment)) + 1;
    return (count) => addLongs(first, multiplyLongs(increment, count < period ? count : count % period));
  }

  #isPast(value: Long): boolean {
    const { first, increment, last } = this;
    return increment > 0 ? last > first && value > last : last < first && value < last;
  }
}
