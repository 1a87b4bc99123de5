import { asOutput, defineStep, flag, path, required, writesFile } from '../../sdk/index.js';
import { rowWriter, writeLayout } from '../../formats/cube/cube-format.js';
import { DataWriter } from '../../formats/cube/java-data.js';
import { gzipSink } from '../../io/streams/converting-sinks.js';
import type { Sink } from '../../io/streams/sink.js';
import { heldUntilEnd } from '../shared/held-drafts.js';

export default defineStep({
  type: 'CubeOutput',
  name: 'Serialize to file',
  kind: 'sink',
  summary: "Writes rows, with their layout, to a file in Kettle's own binary format.",
  settings: {
    file: required(asOutput(path('file/name', { label: 'Filename' }))),
    addsToResult: flag('file/add_to_result_filenames', { label: 'Add filenames to result' }),
    waitsForRows: flag('file/do_not_open_newfile_init', { label: 'Do not create file at start' }),
  },
  flow: () => ({ reads: 'all' }),
  effects: ({ file }) => [writesFile(file)],
  keepsLazy: true,
  async start({ settings, step }) {
    let sink: Sink | undefined;
    // Closers run in reverse order, so this one discards whatever a failed commit leaves.
    step.onClose(() => sink?.discard());
    step.onClose((outcome) => outcome !== 'failed' && sink?.commit());

    async function open(): Promise<Sink> {
      const target = step.files.resolve(settings.file);
      sink = gzipSink(await step.files.openOutput(target, { signal: step.run.undoing, hold: heldUntilEnd(step) }));
      if (settings.addsToResult) step.addResultFile(target);
      return sink;
    }

    if (!settings.waitsForRows) await open();
    return async (bytes: Uint8Array): Promise<void> => (sink ?? (await open())).write(bytes);
  },
  encoder({ input, step }) {
    const writeRow = rowWriter(input);
    const out = new DataWriter();
    return (rows): Uint8Array => {
      for (const row of rows) writeRow(row, out);
      step.counters.output += rows.length;
      return out.take();
    };
  },
  async create({ settings, input, started: write }) {
    const heading = new DataWriter(1024);
    writeLayout(input, heading);
    if (!settings.waitsForRows) await write(heading.take());
    return {
      async write(bytes: Uint8Array) {
        if (heading.length) await write(heading.take());
        await write(bytes);
      },
    };
  },
});
