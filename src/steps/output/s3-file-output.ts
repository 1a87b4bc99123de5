import { defineStep, secret } from '../../sdk/index.js';
import { filesWithKeys, KEY_ABOUT } from '../shared/s3-keys.js';
import { startOutput, textOutput, type TextOutput } from '../shared/text/text-output.js';

const schema = {
  ...textOutput.settings,
  accessKey: secret('access_key', { label: 'Access key', about: KEY_ABOUT }),
  secretKey: secret('secret_key', { label: 'Secret key' }),
};

export default defineStep<typeof schema, TextOutput, undefined, Uint8Array>({
  type: 'S3FileOutputPlugin',
  name: 'S3 file output',
  kind: 'sink',
  summary: 'Writes rows to a text file on S3, as Text file output does.',
  ...textOutput,
  differences: [
    ...textOutput.differences,
    'Its keys count for this step alone. Kettle sets them for the whole process.',
  ],
  settings: schema,
  start: ({ settings, step }) => startOutput(settings, step, filesWithKeys(settings, step)),
});
