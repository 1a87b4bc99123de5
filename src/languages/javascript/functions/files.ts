import path from 'node:path';
import { baseNameOf } from '../../../io/file-system/names.js';
import { setLocalModified, writeLocalFileInPlace } from '../../../io/local-files.js';
import { charsetNamed } from '../../../values/charset.js';
import { platform } from '../../../values/platform.js';
import { validText } from '../../jdk/io/text-streams.js';
import { FileObject } from '../../kettle/file-object.js';
import { datePattern } from '../../shared/masks.js';
import { builtin, builtins, type ScriptValue } from './builtin.js';

function fileNamed(name: ScriptValue | null | undefined): FileObject {
  if (name === null || name === undefined) throw new TypeError(`The file name is ${name}.`);
  return new FileObject(String(name));
}

type Declared = ReturnType<typeof builtin>;

const onFile = (work: (file: FileObject) => unknown): Declared =>
  builtin({ takes: [1] }, (name: ScriptValue) => work(fileNamed(name)));
/** As in Kettle, these give null for a file that does not exist. */
const onExisting = (work: (path: string) => unknown): Declared =>
  onFile((file) => (file.stats ? work(file.path) : null));

const transfer = (work: (source: FileObject, target: FileObject) => void): Declared =>
  builtin({ takes: [3] }, (from: ScriptValue, to: ScriptValue, overwrites: unknown) => {
    const source = fileNamed(from);
    const target = fileNamed(to);
    if (source.stats?.isFile && (overwrites || !target.stats)) work(source, target);
  });

function touch({ changed, stats }: FileObject): void {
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
  getShortFilename: onExisting(baseNameOf),
  getFileExtension: onExisting((file) => path.extname(file).slice(1)),
  getParentFoldername: onExisting((file) => path.dirname(file)),
  getLastModifiedTime: builtin({ takes: [2] }, (name: ScriptValue, pattern: ScriptValue | null) => {
    const { stats } = fileNamed(name);
    return stats ? datePattern(String(pattern ?? 'yyyy-MM-dd')).format(stats.modified) : null;
  }),
  loadFileContent: builtin({ takes: [1, 2], ifNull: null, checks: 1 }, readText),
  appendToFile: builtin({ takes: [2] }, (name: ScriptValue, text: ScriptValue) =>
    writeLocalFileInPlace(fileNamed(name).changed, charsetNamed('').encode(String(text)), { append: true }),
  ),
  touch: onFile(touch),
  createFolder: onFile((file) => file.makeFolder()),
  deleteFile: onFile((file) => {
    if (file.stats?.isFile) file.remove();
  }),
  copyFile: transfer((source, target) => source.copyTo(target)),
  moveFile: transfer((source, target) => source.moveTo(target)),
});
