import path from 'node:path';
import {
  copyLocalFile,
  makeLocalFolder,
  removeLocalFile,
  setLocalModified,
  writeLocalFileInPlace,
} from '../../../io/local-files.js';
import { charsetNamed } from '../../../values/charset.js';
import { platform } from '../../../values/platform.js';
import { File, move } from '../../jdk/io/file.js';
import { validText } from '../../jdk/io/text-streams.js';
import { datePattern } from '../../shared/masks.js';
import { builtin, builtins, type ScriptValue } from './builtin.js';

function fileNamed(name: ScriptValue | null | undefined): File {
  if (name === null || name === undefined) throw new TypeError(`The file name is ${name}.`);
  return new File(String(name));
}

type Declared = ReturnType<typeof builtin>;

const onFile = (work: (file: File) => unknown): Declared =>
  builtin({ takes: [1] }, (name: ScriptValue) => work(fileNamed(name)));
/** As in Kettle, these give null for a file that does not exist. */
const onExisting = (work: (local: string) => unknown): Declared =>
  onFile((file) => (file.stats ? work(file.local) : null));

const transfer = (work: (source: File, target: string) => void): Declared =>
  builtin({ takes: [3] }, (from: ScriptValue, to: ScriptValue, overwrites: unknown) => {
    const source = fileNamed(from);
    const target = fileNamed(to);
    if (source.stats?.isFile && (overwrites || !target.stats)) work(source, target.prepared());
  });

function touch({ changed, stats }: File): void {
  if (stats) setLocalModified(changed, platform.now());
  else writeLocalFileInPlace(changed, '');
}

export const readText = (name: ScriptValue, charset?: ScriptValue | null): string =>
  validText(fileNamed(name).read(), String(charset ?? ''));

export const fileFunctions = builtins({
  fileExists: onFile((file) => file.stats?.isFile ?? false),
  isFile: onFile((file) => file.stats?.isFile ?? false),
  isFolder: onFile((file) => file.stats?.isFolder ?? false),
  getFileSize: onFile(({ stats }) => (stats?.isFile ? stats.size : 0)),
  getShortFilename: onExisting((local) => path.basename(local)),
  getFileExtension: onExisting((local) => path.extname(local).slice(1)),
  getParentFoldername: onExisting((local) => path.dirname(local)),
  getLastModifiedTime: builtin({ takes: [2] }, (name: ScriptValue, pattern: ScriptValue | null) => {
    const { stats } = fileNamed(name);
    return stats ? datePattern(String(pattern ?? 'yyyy-MM-dd')).format(stats.modified) : null;
  }),
  loadFileContent: builtin({ takes: [1, 2], ifNull: null, checks: 1 }, readText),
  appendToFile: builtin({ takes: [2] }, (name: ScriptValue, text: ScriptValue) =>
    writeLocalFileInPlace(fileNamed(name).changed, charsetNamed('').encode(String(text)), { append: true }),
  ),
  touch: onFile(touch),
  createFolder: onFile(({ changed }) => makeLocalFolder(changed)),
  deleteFile: onFile(({ changed, stats }) => {
    if (stats?.isFile) removeLocalFile(changed);
  }),
  copyFile: transfer((source, target) => copyLocalFile(source.local, target)),
  moveFile: transfer((source, target) => move(source.changed, target)),
});
