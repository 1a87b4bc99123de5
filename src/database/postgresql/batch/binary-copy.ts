// COPY's binary format, which the server loads in two thirds of the time that it needs for text.
import { lineWriter } from '../../../values/line-writer.js';
import { unrolled } from '../../../values/unroll.js';
import { lineEncoder, type LineFormat } from '../../batch/lines.js';
import type { Loader } from '../../batch/support.js';
import type { Operand } from '../../batch/terms.js';
import { codecOf, NULL } from './binary-cells.js';

const HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = Buffer.from([255, 255]);

export function* asBinaryFile(chunks: Iterable<Buffer>): Generator<Buffer> {
  yield HEADER;
  yield* chunks;
  yield TRAILER;
}

/** It gives undefined unless it knows the types of all the values and their columns. */
export function binaryFormat(values: readonly Operand[]): (LineFormat & Pick<Loader, 'accepts'>) | undefined {
  const codecs = values.map((value) => codecOf(value));
  if (!codecs.every((codec) => !!codec)) return undefined;
  const writeCells = lineWriter(
    values.map(({ index }, i) => ({ index, write: codecs[i].write as Operand['binding']['write'], nullBytes: NULL })),
    '',
    '',
  );
  const testOf = (name: string, i: number): string =>
    `(row[${values[i].index}] === null || ${name}(row[${values[i].index}]))`;
  return {
    accepts: unrolled(
      codecs.map(({ fits }) => fits),
      (names) => `(row) => ${names.map(testOf).join(' && ')}`,
      true,
    ),
    encode: lineEncoder((row, out) => {
      out.reserve(2);
      out.view.setInt16(out.length, values.length);
      out.length += 2;
      writeCells(row, out);
    }),
    cellsOf(line) {
      let at = 2;
      return codecs.map(({ read }) => {
        const length = line.readInt32BE(at);
        at += 4;
        return length < 0 ? null : read(line.subarray(at, (at += length)));
      });
    },
  };
}
