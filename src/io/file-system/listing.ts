import { javaRegex } from '../../values/regex.js';
import type { InputFile } from './input-file.js';

/** One line of a step's file list: a file, or a folder and what to take from it. */
export interface FileSelection {
  name: string;
  /** A Java regular expression that the whole short name must match. */
  wildcard?: string;
  /** A Java regular expression that the whole short name must not match. */
  exclusion?: string;
  isRequired?: boolean;
  includesSubfolders?: boolean;
}

export interface FileList {
  files: InputFile[];
  /** The required files that are not there. */
  missing: InputFile[];
  /** The required files that cannot be read, and the required folders in which nothing matches. */
  inaccessible: InputFile[];
  /** Those of `inaccessible` that are folders in which nothing matches. */
  withoutMatch?: InputFile[];
}

/** What a listing takes from a folder. */
export type Wanted = 'files' | 'folders' | 'all';

export const isWanted = ({ kind }: InputFile, wanted: Wanted): boolean =>
  wanted === 'all' || kind === (wanted === 'files' ? 'file' : 'folder');

/** Makes a test for short names. An empty wildcard takes all names, and an empty exclusion leaves none out. */
export function wildcardMatcher(wildcard: string, exclusion = ''): (name: string) => boolean {
  const included = wildcard ? javaRegex(wildcard, { whole: true }) : undefined;
  const excluded = exclusion ? javaRegex(exclusion, { whole: true }) : undefined;
  return (name) => (included?.test(name) ?? true) && !excluded?.test(name);
}

export function byUrl(a: InputFile, b: InputFile): number {
  if (a.url < b.url) return -1;
  return a.url > b.url ? 1 : 0;
}

/** The files of a list. Throws if a required one is missing or cannot be read. */
export function requireListed({ files, missing, inaccessible, withoutMatch }: FileList): InputFile[] {
  const problems = [
    ...missing.map((file) => `The required file ${file.path} does not exist.`),
    ...inaccessible.map((file) =>
      withoutMatch?.includes(file)
        ? `Nothing in the required folder ${file.path} matches.`
        : `The required file ${file.path} cannot be read.`,
    ),
  ];
  if (problems.length) throw new Error(problems.join(' '));
  return files;
}
