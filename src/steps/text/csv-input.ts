import { defineStep } from '../../engine/define-step.js';
import { expanded, flag, list, path, refused } from '../../engine/settings.js';
import { RecordScanner } from '../../files/delimited.js';
import { resolvePath } from '../../files/paths.js';
import { fileChunks, wholePieces } from '../../files/pieces.js';
import { messageOf } from '../../model/errors.js';
import { Layout } from '../../values/layout.js';
import type { Row, Value } from '../../values/value.js';
import { declaredField, fieldSettings, trimSetting } from '../shared/field-settings.js';

export default defineStep({
  type: 'CsvInput',
  summary: 'Reads a delimited text file.',
  settings: {
    file: path('filename'),
    separator: expanded('separator'),
    enclosure: expanded('enclosure'),
    hasHeader: flag('header'),
    fields: list('fields/field', { ...fieldSettings, trim: trimSetting }),
    fileField: refused('filename_field', 'file names from a field'),
    rowNumberField: refused('rownum_field', 'a row number'),
    lazy: refused('lazy_conversion', 'lazy conversion'),
    parallel: refused('parallel', 'reading in parallel'),
    addsToResult: refused('add_filename_result', 'adding the file to the result'),
    encoding: refused('encoding', 'an encoding other than UTF-8', (value) => /^utf-?8$/i.test(value)),
  },
  layout: ({ settings }) =>
    Layout.empty.add(...settings.fields.map((each) => declaredField(each, { trim: each.trim }))),
  decoder({ settings, output, step }) {
    const scanner = new RecordScanner(settings);
    const readers = output.fields.map((field, index) => scanner.reader(index, field));
    return (piece) => {
      try {
        for (scanner.load(piece); scanner.next();) {
          step.counters.input++;
          const row: Row = new Array<Value>(readers.length);
          for (let i = 0; i < readers.length; i++) row[i] = readers[i]();
          step.put(row);
        }
      } catch (error) {
        throw new Error(`${settings.file}, line ${step.counters.input}: ${messageOf(error)}`, { cause: error });
      }
    };
  },
  create({ settings, step }) {
    const scanner = new RecordScanner(settings);
    async function* pieces(): AsyncGenerator<Buffer> {
      let skipsHeader = settings.hasHeader;
      for await (const piece of wholePieces(fileChunks(resolvePath(settings.file)), (bytes) =>
        scanner.wholeRecords(bytes),
      )) {
        scanner.load(piece);
        if (skipsHeader && scanner.next()) [skipsHeader, step.counters.input] = [false, 1];
        yield piece.subarray(scanner.at);
      }
    }
    return { run: () => step.sendPieces(pieces(), undefined) };
  },
});
