import path from 'node:path';
import { UnsupportedError } from '../values/errors.js';
import { platform } from '../values/platform.js';
import { newTemporaryFolder } from './leftovers.js';

const WINDOWS_ROOT = /^([A-Za-z]:(\/|$)|\/\/[^/])/;
const MAPPERS = '--map-path or SAMOVAR_MAP_PATH';

/** Whether a path starts at a Windows drive or share. */
export const isWindowsPath = (name: string): boolean => WINDOWS_ROOT.test(plainPath(name)) && !name.startsWith('//');

/** The path of a name that may be a `file:` URL or have backslashes. */
function plainPath(name: string): string {
  const slashed = name.replaceAll('\\', '/');
  if (!/^file:/i.test(slashed)) return slashed;
  const decoded = slashed.replace(/(%[\da-f]{2})+/gi, (escapes) =>
    Buffer.from(escapes.replaceAll('%', ''), 'hex').toString(),
  );
  return decoded.replace(/^file:\/*(?=[A-Za-z]:)/i, '').replace(/^file:\/*/i, '/');
}

function mapped(plain: string): string | undefined {
  for (const { from, to } of platform.settings.pathMappings ?? []) {
    const prefix = plainPath(from).replace(/\/+$/, '').toLowerCase();
    if (`${plain}/`.toLowerCase().startsWith(`${prefix}/`)) return to + plain.slice(prefix.length);
  }
  return undefined;
}

let ramFolder: string | undefined;

/** `ram:` files last as long as the process, in a private temporary folder. */
function ramPath(name: string): string {
  ramFolder ??= newTemporaryFolder('samovar-ram-');
  return path.join(ramFolder, path.posix.join('/', name));
}

let confinement: ((local: string) => string) | undefined;

/** Has every path go through `confine`, which may change or refuse it, until this is called without one. */
export function confinePaths(confine?: (local: string) => string): void {
  confinement = confine;
}

/** The absolute local path that a file name in a Kettle file means. Every use of such a name goes through here. */
export function resolvePath(name: string): string {
  return confinement ? confinement(localPath(name)) : path.resolve(localPath(name));
}

function localPath(name: string): string {
  if (!name.trim()) throw new Error('The file name is empty.');
  const plain = plainPath(name);
  const replacement = mapped(plain);
  if (replacement !== undefined) return replacement;
  if (/^ram:/i.test(plain)) return ramPath(plain.slice(4));
  const scheme = /^([a-z][a-z\d]+):(file:|([a-z][a-z\d]+:)*\/)/i.exec(plain)?.[1];
  if (scheme)
    throw new UnsupportedError(`The file system "${scheme}:"`, `Map "${name}" to a local folder with ${MAPPERS}.`);
  const isFolder = platform.settings.takesDrivesAsFolders && plain[1] === ':';
  if (process.platform !== 'win32' && isWindowsPath(name) && !isFolder) {
    throw new Error(`"${name}" is a Windows path. Map it to a local folder with ${MAPPERS}.`);
  }
  return plain;
}

/** A path as Kettle shows it in a URL, where little but the percent sign is escaped. */
export const fileUrl = (absolute: string): string =>
  `file://${absolute.startsWith('/') ? '' : '/'}${absolute.replaceAll(path.sep, '/').replaceAll('%', '%25')}`;
