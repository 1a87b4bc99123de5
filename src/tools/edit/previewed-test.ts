import path from 'node:path';
import { stepNamed } from '../../document/transformation.js';
import { preview, type PreviewOptions } from '../preview.js';
import { initTests } from '../test/init-all.js';
import type { Rows } from '../test/rows.js';
import { runTest } from '../test/run-test.js';
import { withEdited } from './edited.js';
import { nodeWithId } from './parts.js';
import type { NewTestView, PartId } from './protocol.js';

const TIMEOUT_SECONDS = 300;

/** Writes a test that expects a step's rows as they are now. What the file reads from servers is recorded as a preview shows it. */
export async function testFromPreview(file: string, part: PartId, options: PreviewOptions): Promise<NewTestView> {
  const definition = await withEdited(file, options, (edited) => edited.definition);
  const { name: step } = nodeWithId(definition, part);
  const rowsOf = async (reader: string): Promise<Rows | undefined> =>
    definition.kind === 'transformation' && stepNamed(definition, reader) ? preview(file, reader, options) : undefined;

  const remarks = new Set<string>();
  const { variables, plugins, root, signal, parameters = {} } = options;
  const common = { variables, plugins, root, signal, timeoutSeconds: TIMEOUT_SECONDS, coverage: new Map() };
  const { files } = await initTests(file, {
    ...common,
    parameters,
    maxRows: options.limit,
    masked: [],
    previewed: { step, rowsOf },
    onLog: ({ text }) => remarks.add(text),
  });
  const { problems } = await runTest(files[0], { ...common, update: true });
  return { file: path.basename(files[0]), remarks: [...remarks, ...problems] };
}
