import { defineStep } from '../../sdk/index.js';
import { baseNameOf, fileUrl } from '../../io/file-system/names.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { resultFileTypes } from '../shared/result-rows.js';

const textFields = ['type', 'filename', 'path', 'parentorigin', 'origin', 'comment'];

export default defineStep({
  type: 'FilesFromResult',
  name: 'Get files from result',
  kind: 'source',
  summary: 'Outputs a row for each result file that the transformation was started with.',
  settings: {},
  flow: () => ({ keeps: [] }),
  layout: () => new Layout([...textFields.map((name) => field(name, 'String')), field('timestamp', 'Date')]),
  create: ({ step }) => ({
    run() {
      const rows = [...step.run.previous.files.values()].map(({ type, path, parentOrigin, origin, comment, time }) => [
        resultFileTypes[type],
        baseNameOf(path),
        fileUrl(path),
        parentOrigin,
        origin,
        comment || null,
        time,
      ]);
      step.counters.read += rows.length;
      return step.send(rows);
    },
  }),
});
