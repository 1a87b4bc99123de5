// The names that Kettle files give to files: `file:` URLs, Windows paths, schemes and path mappings.
import path from 'node:path';
import { UnsupportedError } from '../../values/errors.js';
import { platform } from '../../values/platform.js';

const WINDOWS_ROOT = /^([A-Za-z]:(\/|$)|\/\/[^/])/;
const MAPPING_OPTIONS = '--map-path or SAMOVAR_MAP_PATH';

/** The name with forward slashes. A `file:` URL becomes a path. */
export function normalizeName(name: string): string {
  const slashed = name.replaceAll('\\', '/');
  if (!/^file:/i.test(slashed)) return slashed;
  const decoded = slashed.replace(/(%[\da-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
  return decoded.replace(/^file:\/*(?=[A-Za-z]:)/i, '').replace(/^file:\/*/i, '/');
}

/** Whether a path starts at a Windows drive or share. */
export const isWindowsPath = (name: string): boolean =>
  WINDOWS_ROOT.test(normalizeName(name)) && !name.startsWith('//');

/** Throws for a Windows path on another system, unless its drive is to be taken as a folder. */
export function refuseWindowsPath(name: string): void {
  if (process.platform === 'win32' || !isWindowsPath(name)) return;
  if (platform.settings.takesDrivesAsFolders && normalizeName(name)[1] === ':') return;
  throw new Error(`"${name}" is a Windows path. Map it to a local folder with ${MAPPING_OPTIONS}.`);
}

/** The local path that the first fitting path mapping gives for a normalized name. */
export function mappedPath(normalized: string): string | undefined {
  for (const { from, to } of platform.settings.pathMappings ?? []) {
    const prefix = normalizeName(from).replace(/\/+$/, '').toLowerCase();
    if (`${normalized}/`.toLowerCase().startsWith(`${prefix}/`)) return to + normalized.slice(prefix.length);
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

/** A path as Kettle shows it in a URL, where only the percent sign is escaped. */
export const fileUrl = (absolute: string): string =>
  `file://${absolute.startsWith('/') ? '' : '/'}${absolute.replaceAll(path.sep, '/').replaceAll('%', '%25')}`;

/** Like `path.join`, but it keeps the double slash of a URL. */
export function joinPath(folder: string, name: string): string {
  const origin = /^[a-z][a-z\d:]+:\/\/[^/]*/i.exec(folder)?.[0];
  return origin ? origin + path.posix.join('/', folder.slice(origin.length), name) : path.join(folder, name);
}

/** Whether a path, such as `/dev/stdout`, is written in place whatever it leads to. */
export const isDevice = (absolute: string): boolean =>
  absolute.startsWith('/dev/') && !absolute.startsWith('/dev/shm/');
