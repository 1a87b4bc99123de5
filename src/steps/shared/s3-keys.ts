import type { Step } from '../../sdk/index.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { escaped } from '../../io/file-system/remote-names.js';
import { platform } from '../../values/platform.js';

export const KEY_ABOUT =
  'If the keys are empty, or KETTLE_USE_AWS_DEFAULT_CREDENTIALS is Y, the usual AWS credentials are used.';

export const objectUrl = (bucket: string, key: string): string => `s3://${bucket}/${escaped(key)}`;

/** The run's files, with the keys that an S3 step has for itself. */
export function filesWithKeys(
  { accessKey, secretKey }: { accessKey: string; secretKey: string },
  step: Pick<Step, 'files'>,
): FileSystem {
  if (!accessKey || !secretKey || platform.isOn('KETTLE_USE_AWS_DEFAULT_CREDENTIALS')) return step.files;
  return step.files.withVariables({
    'vfs.s3.accessKey': accessKey,
    'vfs.s3.secretKey': secretKey,
    'vfs.s3.sessionToken': '',
  });
}
