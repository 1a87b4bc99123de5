import { defineStep } from '../../engine/define-step.js';
import { expanded, flag, refused, text } from '../../engine/settings.js';
import { field } from '../../values/field.js';
import { addLongs, parseLong } from '../../values/long.js';
import type { Long } from '../../values/value.js';

export default defineStep({
  type: 'Sequence',
  summary: 'Adds a field with the next number of a sequence.',
  settings: {
    name: text('valuename'),
    usesDatabase: refused('use_database', 'a database sequence'),
    usesCounter: flag('use_counter'),
    counterName: expanded('counter_name', {
      about: "Steps with the same one share a counter. The default is the field's name.",
    }),
    first: expanded('start_at'),
    increment: expanded('increment_by'),
    last: expanded('max_value', {
      about: 'Past it, the counter starts again.',
    }),
  },
  keepsLazy: true,
  verify({ usesCounter }) {
    if (!usesCounter) throw new Error('It uses neither a counter nor a database sequence.');
  },
  start({ settings, step }) {
    const own = new Counter(whole(settings.first), whole(settings.increment), whole(settings.last));
    const name = settings.counterName || settings.name;
    const counter = step.run.shared(`sequence ${name}`, () => own);
    if (counter.first !== own.first || counter.increment !== own.increment || counter.last !== own.last)
      throw new Error(`Another step uses the counter "${name}" with another start, increment or maximum.`);
    return counter;
  },
  layout: ({ settings, input }) => input.add(field(settings.name, 'Integer')),
  create: ({ started: counter }) => ({
    row(row) {
      row.push(counter.next());
      return row;
    },
  }),
});

function whole(text: string): Long {
  const value = parseLong(text);
  if (value === undefined)
    throw new Error(`The counter's start, increment and maximum must be whole numbers, not "${text}".`);
  return value;
}

class Counter {
  #value: Long;

  constructor(
    readonly first: Long,
    readonly increment: Long,
    readonly last: Long,
  ) {
    this.#value = first;
  }

  next(): Long {
    const { first, increment, last } = this;
    const value = this.#value;
    const following = addLongs(value, increment);
    const isPast = increment > 0 ? last > first && following > last : last < first && following < last;
    this.#value = isPast ? first : following;
    return value;
  }
}
