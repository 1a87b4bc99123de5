// The entry point of the process that previews for the editor. It takes one request at a time.
import { maskSecrets } from '../../project/secrets.js';
import { previewedRows } from '../../tools/edit/previewed-rows.js';
import { testFromPreview } from '../../tools/edit/previewed-test.js';
import { messageOf } from '../../values/errors.js';
import { guardSecrets } from '../processes/guard-secrets.js';
import type { PreviewReply, PreviewRequest } from './previewer.js';

const WORK = { preview: previewedRows, test: testFromPreview };

guardSecrets();
let stopping: AbortController | undefined;
const reply = (message: PreviewReply): unknown => process.send?.(message);
process.on('disconnect', () => process.exit());
process.on('message', (message: PreviewRequest | 'stop') => {
  if (message === 'stop') return stopping?.abort();
  stopping = new AbortController();
  const { work, file, part, limit, options } = message;
  WORK[work](file, part, { ...options, limit, signal: stopping.signal }).then(
    (result) => reply({ result }),
    (error: unknown) => reply({ error: maskSecrets(messageOf(error)) }),
  );
});
