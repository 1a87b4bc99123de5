import fs from 'node:fs';
import path from 'node:path';
import { javaRegex } from '../values/regex.js';
import { isDraftName } from './draft-names.js';
import { archiveContents, inputFile, isAccessible, localFile, type InputFile } from './input-file.js';

/** One line of a step's file list: a file, or a folder and what to take from it. */
export interface FileSelection {
  name: string;
  /** Java regular expressions for the whole short name. */
  wildcard?: string;
  exclusion?: string;
  isRequired?: boolean;
  includesSubfolders?: boolean;
}

export interface FileList {
  files: InputFile[];
  /** Required, but not there. */
  missing: InputFile[];
  /** Required, but not readable, or a folder in which nothing matches. */
  inaccessible: InputFile[];
}

export type Wanted = 'files' | 'folders' | 'all';

function* localContents(folder: string, isDeep: boolean, ancestors: string[] = []): Generator<InputFile> {
  const real = fs.realpathSync(folder);
  // A link to a folder above would never end.
  if (ancestors.includes(real)) return;
  for (const name of fs.readdirSync(folder)) {
    if (isDraftName(name)) continue;
    const file = localFile(path.join(folder, name));
    if (file.kind !== 'missing') yield file;
    if (isDeep && file.kind === 'folder' && isAccessible(file))
      yield* localContents(file.path, true, [...ancestors, real]);
  }
}

/** Tests a short name. An empty wildcard takes all names, and an empty exclusion leaves none out. */
export function wildcardMatcher(wildcard: string, exclusion = ''): (name: string) => boolean {
  const [taken, leftOut] = [wildcard, exclusion].map((each) => (each ? javaRegex(each, { whole: true }) : undefined));
  return (name) => (taken?.test(name) ?? true) && !leftOut?.test(name);
}

const byUrl = (a: InputFile, b: InputFile): number => (a.url < b.url ? -1 : Number(a.url > b.url));

/** The files and folders in a folder, sorted by full name. */
export async function folderContents(folder: InputFile, isDeep: boolean): Promise<InputFile[]> {
  if (!folder.archive) return [...localContents(folder.path, isDeep)].sort(byUrl);
  const prefix = folder.url.replace(/\/?$/, '/');
  const isInside = ({ url }: InputFile): boolean =>
    url.startsWith(prefix) && (isDeep || !url.includes('/', prefix.length));
  return (await archiveContents(folder.archive)).filter(isInside).sort(byUrl);
}

/** As in Kettle, files named one by one keep their order, and each folder sorts all that has been found so far. */
export async function listFiles(selections: readonly FileSelection[], wanted: Wanted = 'files'): Promise<FileList> {
  const list: FileList = { files: [], missing: [], inaccessible: [] };
  const unwantedKind = { files: 'folder', folders: 'file', all: 'missing' }[wanted];
  for (const { name, wildcard = '', exclusion = '', isRequired, includesSubfolders = false } of selections) {
    if (!name) continue;
    const file = await inputFile(name);
    if (file.kind === 'missing' || !isAccessible(file)) {
      if (isRequired) list[file.kind === 'missing' ? 'missing' : 'inaccessible'].push(file);
    } else if (file.kind === 'file') {
      list.files.push(file);
    } else {
      const matches = wildcardMatcher(wildcard, exclusion);
      const contents = await folderContents(file, includesSubfolders);
      const found = contents.filter(({ kind, baseName }) => kind !== unwantedKind && matches(baseName));
      if (isRequired && !found.length) list.inaccessible.push(file);
      list.files = list.files.concat(found).sort(byUrl);
    }
  }
  return list;
}

/** The files of a list. Throws if a required one is lacking. */
export function requireListed({ files, missing, inaccessible }: FileList): InputFile[] {
  const faults = [
    ...missing.map((file) => `The required file ${file.path} does not exist.`),
    ...inaccessible.map((file) =>
      file.kind === 'folder' && isAccessible(file)
        ? `Nothing in the required folder ${file.path} matches.`
        : `The required file ${file.path} cannot be read.`,
    ),
  ];
  if (faults.length) throw new Error(faults.join(' '));
  return files;
}
