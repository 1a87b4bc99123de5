import { defineStep } from '../../engine/define-step.js';
import { choice, expanded, flag, path, refused } from '../../engine/settings.js';
import { OutputFile } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { formatter, valueWriter } from '../../values/format.js';
import { fitted } from '../../values/text.js';

export default defineStep({
  type: 'TextFileOutput',
  summary: 'Writes rows to a delimited text file.',
  settings: {
    file: path('file/name'),
    extension: expanded('file/extention'),
    appends: flag('file/append'),
    separator: expanded('separator'),
    hasHeader: flag('header'),
    lineEnd: choice('format', ['UNIX']),
    quoting: refused('enclosure_fix_disabled', 'enclosing', (value) => value === 'Y'),
    fields: refused('fields/field/name', 'a field list'),
  },
  start({ settings, step }) {
    const name = settings.extension ? `${settings.file}.${settings.extension}` : settings.file;
    const file = new OutputFile(resolvePath(name), { append: settings.appends, createFolder: true });
    step.onClose((outcome) => (outcome === 'failed' ? file.discard() : file.commit()));
    return file;
  },
  encoder({ settings, input, step }) {
    const out = new ByteWriter();
    const separator = Buffer.from(settings.separator);
    const writers = input.fields.map((field): ReturnType<typeof valueWriter> => {
      if (field.type !== 'String' || field.length < 1) return valueWriter(field);
      const format = formatter(field);
      return (value) => out.text(fitted(format(value) ?? '', field.length));
    });
    return (rows) => {
      for (const row of rows) {
        for (let i = 0; i < writers.length; i++) {
          if (i > 0) out.append(separator);
          const value = row[i];
          if (value !== null) writers[i](value, out);
        }
        out.byte(10);
      }
      step.counters.output += rows.length;
      return out.take();
    };
  },
  create({ settings, input, started: file, step }) {
    let owesHeader = settings.hasHeader && file.startsEmpty;
    return {
      write(bytes: Uint8Array) {
        if (owesHeader) file.write(Buffer.from(`${input.names.join(settings.separator)}\n`));
        step.counters.output += Number(owesHeader);
        owesHeader = false;
        file.write(bytes);
      },
    };
  },
});
