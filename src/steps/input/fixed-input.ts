import { choice, defineStep, expanded, flag, integer, list, path, readsFile, required } from '../../sdk/index.js';
import type { Chunks } from '../../io/archive.js';
import { readChunks, type InputFile } from '../../io/input-file.js';
import { CTRL_Z, withLongStart } from '../../io/transcode.js';
import { FileError, messageOf } from '../../values/errors.js';
import { replacesInvalidBytes } from '../../values/invalid-bytes.js';
import { encodingOf, requireText } from '../../io/text-file.js';
import { charsetNamed } from '../../values/charset.js';
import { Layout } from '../../values/layout.js';
import { parser, quickParser } from '../../values/parse.js';
import { rowMaker } from '../../values/unroll.js';
import type { Value } from '../../values/value.js';
import { declaredField, injectable, newFieldSettings, trimSetting } from '../shared/field-settings.js';
import { addReadFile } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, validText } from '../shared/invalid-bytes.js';
import { END_MARK_DIFFERENCE, lazyField } from '../shared/text/delimited-input.js';
import { existingFile } from '../shared/text/file-source.js';

const BLANK = 32;

const isLineEnd = (byte: number): boolean => byte === 10 || byte === 13;

const EBCDIC_LINE_ENDS = [0x15, 0x25];

/** Cuts a file into records of `width` bytes, a batch at a time. The last may be short. */
async function* records(
  chunks: Chunks,
  width: number,
  hasLineEnds: boolean,
  isEbcdic: boolean,
): AsyncGenerator<Buffer[]> {
  let rest: Buffer = Buffer.alloc(0);
  // Packed numbers hold these bytes too, so only one that comes where a line must end is passed over.
  let awaitsEbcdicEnd = false;
  const cut = (bytes: Buffer, least: number): Buffer[] => {
    const found: Buffer[] = [];
    let at = 0;
    for (;;) {
      if (awaitsEbcdicEnd && bytes[at] === 13) at++;
      if (awaitsEbcdicEnd && at < bytes.length) {
        if (EBCDIC_LINE_ENDS.includes(bytes[at])) at++;
        awaitsEbcdicEnd = false;
      }
      while (hasLineEnds && isLineEnd(bytes[at])) at++;
      if (at + least > bytes.length) break;
      awaitsEbcdicEnd = hasLineEnds && isEbcdic;
      found.push(bytes.subarray(at, (at += width)));
    }
    rest = bytes.subarray(at);
    return found;
  };
  for await (const chunk of chunks) yield cut(Buffer.concat([rest, chunk]), width);
  if (rest.some((byte) => byte !== CTRL_Z)) yield cut(rest, 1);
}

/** Widths count bytes, so a byte order mark cannot choose the encoding here as it does elsewhere. */
async function* withoutMark(file: InputFile, declared: string): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const chunk of withLongStart(readChunks(file))) {
    const [encoding, markLength] = isFirst ? encodingOf(chunk, declared) : [declared, 0];
    try {
      if (isFirst) requireText(chunk);
      if (markLength && charsetNamed(encoding).name !== charsetNamed(declared).name)
        throw new Error(`The file is in ${encoding}. Set that encoding, and give the widths in its bytes.`);
    } catch (error) {
      throw new FileError({ file: file.path }, messageOf(error));
    }
    isFirst = false;
    yield chunk.subarray(markLength);
  }
}

export default defineStep({
  type: 'FixedInput',
  name: 'Fixed file input',
  kind: 'source',
  summary: 'Reads a file whose fields have fixed widths in bytes.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'A line that is too short fails the step, where Kettle shifts every later field.',
    "A byte order mark is dropped and EBCDIC's line ends are recognized, so neither shifts the fields.",
    END_MARK_DIFFERENCE,
    'When copies run in parallel, only the first one skips a header.',
  ],
  settings: {
    file: required(path('filename', { label: 'Filename', inject: 'FILENAME' })),
    hasHeader: flag('header', { label: 'Header row present', inject: 'HEADER_PRESENT' }),
    hasLineEnds: flag('line_feed', { label: 'Line feeds present', inject: 'LINE_FEED_PRESENT' }),
    isLazy: flag('lazy_conversion', {
      label: 'Lazy conversion',
      inject: 'LAZY_CONVERSION_ACTIVE',
      about: 'Keeps each value as text until a step needs its type.',
    }),
    isParallel: flag('parallel', {
      label: 'Running in parallel',
      inject: 'RUNNING_IN_PARALLEL',
      about: 'The copies of the step share the lines, so that each is read once.',
    }),
    lineEnd: choice('file_type', ['NONE', 'UNIX', 'DOS'], {
      label: 'Line separator type',
      otherwise: 'NONE',
      inject: 'FILE_TYPE_CODE',
      about: 'It is used only to divide the lines among parallel copies.',
    }),
    encoding: expanded('encoding', { label: 'File encoding' }),
    addsToResult: flag('add_to_result_filenames', { label: 'Add filename to result', inject: 'ADD_TO_RESULT' }),
    fields: list(
      'fields/field',
      injectable(
        {
          ...newFieldSettings,
          width: integer('width', { label: 'Width', about: 'The width of the field in the file, in bytes.' }),
          trim: trimSetting,
        },
        {
          name: 'NAME',
          type: 'TYPE',
          width: 'WIDTH',
          length: 'LENGTH',
          precision: 'PRECISION',
          mask: 'FORMAT',
          trim: 'TRIM_TYPE',
          currency: 'CURRENCY',
          decimal: 'DECIMAL',
          grouping: 'GROUP',
        },
      ),
      { label: 'Fields' },
    ),
  },
  flow: () => ({ keeps: [] }),
  effects: ({ file }) => [readsFile(file)],
  verify({ fields }) {
    if (fields.some(({ width }) => width < 0) || !fields.some(({ width }) => width))
      throw new Error('Each field needs a width.');
  },
  async start({ settings, step }) {
    const file = await existingFile(settings.file);
    if (settings.addsToResult) addReadFile(step, file);
    return file;
  },
  layout({ settings: { fields, encoding, isLazy } }) {
    const declared = fields.map((each) => declaredField(each, { trim: each.trim, encoding, sourceMask: each.mask }));
    return Layout.empty.add(...(isLazy ? declared.map(lazyField) : declared));
  },
  create({ settings, output, started: file, step }) {
    const { hasHeader, hasLineEnds, isLazy, isParallel } = settings;
    const { decode, decodeMarked, name: encoding } = charsetNamed(settings.encoding);
    const isLikeAscii = decode(Buffer.from(' 0')) === ' 0';
    const isEbcdic = decode(Buffer.of(0xf0)) === '0';
    const replaces = replacesInvalidBytes();
    function textOf(bytes: Buffer, index: number): string {
      const text = decode(bytes);
      return replaces || !text.includes('\uFFFD') ? text : validText(decodeMarked(bytes), step, index, encoding);
    }
    let width = 0;
    /** The text of the record in hand, if each of its bytes is a character. Slicing it is far quicker than decoding each field. */
    let whole: string | undefined;
    const readers = settings.fields.map((each, i) => {
      const [start, end] = [width, (width += each.width)];
      const parse = isLazy ? String : parser(output.fields[i]);
      const quick = isLazy || !isLikeAscii ? undefined : quickParser(output.fields[i]);
      const sides = isLazy || !isLikeAscii || each.type === 'Binary' ? 'none' : each.trim;
      const [trimsLeft, trimsRight] = [sides === 'both' || sides === 'left', sides === 'both' || sides === 'right'];
      return (record: Buffer): Value => {
        if (start >= record.length) return null;
        let from = start;
        let to = Math.min(end, record.length);
        // Most of such a file is padding, which is far quicker to pass over as bytes.
        if (trimsRight) while (to > from && record[to - 1] === BLANK) to--;
        if (trimsLeft) while (from < to && record[from] === BLANK) from++;
        return (
          (from < to ? quick?.(record, from, to) : undefined) ??
          parse(whole?.slice(from, to) ?? textOf(record.subarray(from, to), i))
        );
      };
    });
    const rowOf = rowMaker(readers);
    const lines = Math.floor(
      file.size / (width + (hasLineEnds ? ['NONE', 'UNIX', 'DOS'].indexOf(settings.lineEnd) : 0)),
    );
    const edge = (copy: number): number => (copy < step.copies ? Math.round((copy * lines) / step.copies) : Infinity);
    const [skipped, last] = isParallel ? [edge(step.copy), edge(step.copy + 1)] : [0, Infinity];
    let line = 0;
    function put(record: Buffer): void {
      step.counters.input++;
      let text = record;
      while (hasLineEnds && isLineEnd(text[text.length - 1])) text = text.subarray(0, -1);
      try {
        if (hasLineEnds && text.includes(10))
          throw new Error(`The line is not ${width} bytes wide, as its fields are.`);
        whole = decode(text);
        if (whole.length !== text.length || whole.includes('\uFFFD')) whole = undefined;
        if (line > 1 || !hasHeader) step.put(rowOf(text));
      } catch (error) {
        throw new FileError({ file: file.path, line }, messageOf(error));
      }
    }
    return {
      async run() {
        for await (const batch of records(withoutMark(file, settings.encoding), width, hasLineEnds, isEbcdic)) {
          for (const record of batch) if (++line > skipped && line <= last) put(record);
          if (line >= last) return;
          await step.flush();
        }
      },
    };
  },
});
