import type { RunFile } from '../../../src/service/server/protocol.js';

/** A file of a run, under the file that ran it. */
export interface Branch {
  file: RunFile;
  /** The files above it, the outermost first. */
  above: RunFile[];
  hasFailed: boolean;
}

/**
 * Lists the files of a run in the order of a tree. A file that several have run is listed once, under a caller that has
 * failed if there is one. A file whose caller the history does not know is listed under the run's own.
 */
export function callTree(files: readonly RunFile[]): Branch[] {
  const byPath = new Map(files.map((file) => [file.file, file]));
  const parents = new Map<RunFile, RunFile | undefined>([[files[0], undefined]]);
  // A map's iterator also visits what is added on the way, so each loop is a search by breadth.
  for (const isFailedOnly of [true, false]) {
    for (const parent of parents.keys()) {
      const callers = parent.parts.filter(({ state }) => !isFailedOnly || state === 'failed');
      for (const child of callers.flatMap(({ children }) => children.flatMap((path) => byPath.get(path) ?? [])))
        if (!parents.has(child)) parents.set(child, parent);
    }
  }
  const branchesOf = (file: RunFile, above: RunFile[]): Branch[] => [
    { file, above, hasFailed: file.parts.some(({ state }) => state === 'failed') },
    ...files
      .filter((other) => (parents.has(other) ? parents.get(other) : files[0]) === file)
      .flatMap((child) => branchesOf(child, [...above, file])),
  ];
  return branchesOf(files[0], []);
}
