import { Literal } from '../values/byte-writer.js';
import type { Field } from '../values/field.js';
import { formatter, valueWriter, type ValueWriter } from '../values/format.js';
import type { Cell } from '../values/line-writer.js';

type Escape = (text: string) => string;

/** Writes a value's text, escaped. Few texts need escapes, so it writes the text first and then checks its bytes. */
function escapingWriter(field: Field, escape: Escape): ValueWriter {
  if (field.padded || field.type === 'Binary' || (field.type === 'String' && field.trim !== 'none')) {
    const format = formatter(field);
    return (value, out) => out.text(escape(format(value) as string));
  }
  const isSafe = Uint8Array.from({ length: 256 }, (_, code) =>
    Number(code >= 32 && code < 127 && escape(String.fromCharCode(code)).length === 1),
  );
  // As in `formatter`, a bad mask is an error only when a value is written with it.
  let write: ValueWriter | undefined;
  return (value, out) => {
    const start = out.length;
    (write ??= valueWriter(field))(value, out);
    const { bytes, length } = out;
    let at = start;
    while (at < length && isSafe[bytes[at]]) at++;
    if (at === length) return;
    const text = typeof value === 'string' ? value : bytes.toString('utf8', start, length);
    const escaped = escape(text);
    if (escaped === text) return;
    out.length = start;
    out.text(escaped);
  };
}

export interface Markup {
  before: string;
  after: string;
  /** What a null is written as, in place of the value and both its markups. */
  ifNull: string;
}

/** A cell whose value has markup around it. */
export function markupCell(index: number, write: ValueWriter, { before, after, ifNull }: Markup): Cell {
  const start = new Literal(before);
  const end = new Literal(after);
  return {
    index,
    nullBytes: Buffer.from(ifNull),
    write(value, out) {
      out.literal(start);
      write(value, out);
      out.literal(end);
    },
  };
}

/** A `markupCell` for the escaped text of a field. If the field is padded, a null is written as blanks. */
export function textCell(index: number, field: Field, escape: Escape, markup: Markup): Cell {
  const blanks = formatter(field)(null);
  const ifNull = blanks === null ? markup.ifNull : markup.before + blanks + markup.after;
  return markupCell(index, escapingWriter(field, escape), { ...markup, ifNull });
}
