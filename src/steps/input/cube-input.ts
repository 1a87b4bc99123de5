import { defineStep, flag, labelled, path, readsFile, required } from '../../sdk/index.js';
import { readLayout, rowReader } from '../../formats/cube/cube-format.js';
import { CubeReader } from '../../formats/cube/cube-reader.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { FileError } from '../../values/errors.js';
import type { Layout } from '../../values/layout.js';
import { existingFile } from '../shared/file-names.js';
import { addReadFile, rowLimitSetting } from '../shared/input-files.js';

async function storedLayout(name: string, files: FileSystem): Promise<Layout | undefined> {
  const reader = new CubeReader(await existingFile(files, name));
  const [layout] = await reader.take(readLayout, 1).finally(() => reader.close());
  return layout;
}

export default defineStep({
  type: 'CubeInput',
  name: 'De-serialize from file',
  kind: 'source',
  summary: 'Reads a file that a Serialize to file step wrote. The file itself defines the fields.',
  differences: ['A file that ends in the middle of a row fails the step.'],
  settings: {
    file: required(path('file/name', { label: 'Filename', decidesSupport: true })),
    limit: labelled('Limit size', rowLimitSetting),
    addsToResult: flag('addfilenameresult', { label: 'Add filename to result' }),
  },
  flow: () => ({ keeps: [] }),
  effects: ({ file }) => [readsFile(file)],
  async start({ settings, step }) {
    const file = await existingFile(step.files, settings.file);
    if (settings.addsToResult) addReadFile(step, file);
    const reader = new CubeReader(file);
    step.onClose(() => reader.close());
    const [layout] = await reader.take(readLayout, 1);
    if (!layout) throw new FileError({ file: file.path }, 'It is empty.');
    return { reader, layout };
  },
  async check({ settings, fileAt, files }) {
    if (fileAt(settings.file, 'cube file')) await storedLayout(settings.file, files);
  },
  layout: () => undefined,
  expectedLayout: ({ settings, files }) => storedLayout(settings.file, files),
  create({ settings, started: { reader, layout }, step }) {
    step.announce(layout);
    const readRow = rowReader(layout);
    const limit = settings.limit > 0 ? settings.limit : Infinity;
    return {
      async run() {
        while (step.counters.input < limit) {
          const rows = await reader.take(readRow, Math.min(step.batchRows, limit - step.counters.input));
          if (!rows.length) return;
          step.counters.input += rows.length;
          await step.send(rows);
        }
      },
    };
  },
});
