// The names that Kettle files give to files: `file:` URLs, Windows paths, schemes and path mappings.
import path from 'node:path';
import { UnsupportedError } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { escaped, isRemote, originOf, splitUrl, unescaped } from './remote-names.js';

const WINDOWS_ROOT = /^([A-Za-z]:(\/|$)|\/\/[^/])/;
/** Node would make a file named NUL, which Explorer cannot remove. */
const WINDOWS_DEVICE = /^\/\/\.\/|(^|\/)(nul|con)$/i;
const MAPPING_OPTIONS = '--map-path or SAMOVAR_MAP_PATH';

/** The name with forward slashes. A `file:` URL becomes a path. */
export function normalizeName(name: string): string {
  const slashed = name.replaceAll('\\', '/');
  const isUrl = /^file:/i.test(slashed);
  // Java takes `/C:/data`, which is the path of a URL, for `C:/data`.
  if (!isUrl) return process.platform === 'win32' ? slashed.replace(/^\/(?=[A-Za-z]:\/)/, '') : slashed;
  const isShare = process.platform === 'win32' && /^file:(\/{2}|\/{4,})[^/]/i.test(slashed);
  return unescaped(slashed)
    .replace(/^file:\/*(?=[A-Za-z]:)/i, '')
    .replace(/^file:\/*/i, isShare ? '//' : '/');
}

/** Whether a path starts at a Windows drive or share. */
export const isWindowsPath = (name: string): boolean =>
  WINDOWS_ROOT.test(normalizeName(name)) && !name.startsWith('//');

/** Throws for a device of Windows, and for a Windows path on another system, unless its drive is to be taken as a folder. */
export function refuseWindowsPath(name: string): void {
  if (process.platform === 'win32' && WINDOWS_DEVICE.test(normalizeName(name)))
    throw new UnsupportedError(`The device "${name}"`, 'Name a file.');
  if (process.platform === 'win32' || !isWindowsPath(name)) return;
  if (platform.settings.takesDrivesAsFolders && normalizeName(name)[1] === ':') return;
  throw new Error(`"${name}" is a Windows path. Map it to a local folder with ${MAPPING_OPTIONS}.`);
}

/** A mapping fits a remote file whatever its login is, and however its name is escaped. */
function asMapped(normalized: string): string {
  if (!isRemote(normalized)) return normalized;
  const url = splitUrl(normalized);
  return originOf({ ...url, login: '' }) + unescaped(url.rest);
}

/** The local path that the first fitting path mapping gives for a normalized name. */
export function mappedPath(normalized: string): string | undefined {
  for (const { from, to } of platform.settings.pathMappings ?? []) {
    const name = asMapped(normalized);
    const prefix = asMapped(normalizeName(from)).replace(/\/+$/, '').toLowerCase();
    if (`${name}/`.toLowerCase().startsWith(`${prefix}/`)) return to + name.slice(prefix.length);
  }
  return undefined;
}

/** The scheme of a normalized name, as it is written. Only `ram:` needs no slash after it. */
export function schemeOf(normalized: string): string | undefined {
  if (normalized.startsWith('/')) return undefined;
  return (/^(ram):/i.exec(normalized) ?? /^([a-z][a-z\d]+):(file:|([a-z][a-z\d]+:)*\/)/i.exec(normalized))?.[1];
}

export const unsupportedScheme = (scheme: string, name: string): Error =>
  new UnsupportedError(`The file system "${scheme}:"`, `Map "${name}" to a local folder with ${MAPPING_OPTIONS}.`);

let confinement: ((local: string) => string) | undefined;

/**
 * Passes every local path on this thread through `confine`, which may change or refuse it. A call without it ends that.
 * It is not kept in a `FileSystem`, because it must also hold for the paths that database drivers and libraries get.
 */
export function confinePaths(confine?: (local: string) => string): void {
  confinement = confine;
}

export const absolutePath = (local: string): string => (confinement ? confinement(local) : path.resolve(local));

/** A path as Kettle shows it in a URL, where only the percent sign is escaped. A path that is a URL stays as it is. */
export function fileUrl(absolute: string): string {
  if (schemeOf(absolute)) return absolute;
  return `file://${absolute.startsWith('/') ? '' : '/'}${escaped(absolute.replaceAll(path.sep, '/'))}`;
}

/** Like `path.join`, but it keeps the double slash of a URL, and escapes the name for it. */
export function joinPath(folder: string, name: string): string {
  const origin = /^[a-z][a-z\d:]+:\/\/[^/]*/i.exec(folder)?.[0];
  if (!origin) return path.join(folder, name);
  return origin + path.posix.join('/', folder.slice(origin.length), escaped(name.replaceAll(path.sep, '/')));
}

/** Like `path.resolve`, for a folder that may be on a server. */
export const pathFrom = (folder: string, name: string): string =>
  isRemote(folder) && !name.startsWith('/') ? joinPath(folder, name) : path.resolve(folder, name);

/** A part of a path as a plain name, which `joinPath` takes. */
const plainPart = (part: string, whole: string): string => (isRemote(whole) ? unescaped(part) : part);

export const baseNameOf = (file: string): string => plainPart(path.basename(file), file);

/** The way from a folder to a file, with forward slashes, so that it can also be a name on a server or in an archive. */
export function relativePath(folder: string, file: string): string {
  if (schemeOf(file)) return plainPart(path.posix.relative(`/${folder}`, `/${file}`), file);
  return path.relative(folder, file).replaceAll(path.sep, '/');
}

/** The names of the folders that lead to a file, and its own. A server or a drive is not among them. */
export function namesIn(file: string): string[] {
  if (schemeOf(file)) return (isRemote(file) ? unescaped(splitUrl(file).rest) : file).split('/').slice(1);
  return file.slice(path.parse(file).root.length).split(path.sep);
}

/** Whether a path, such as `/dev/stdout`, is written in place whatever it leads to. */
export const isDevice = (absolute: string): boolean =>
  absolute.startsWith('/dev/') && !absolute.startsWith('/dev/shm/');
