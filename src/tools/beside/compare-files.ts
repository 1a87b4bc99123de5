import { createHash } from 'node:crypto';
import path from 'node:path';
import { listLocalFolder, localStats } from '../../io/local-files.js';
import { maskSecrets } from '../../project/secrets.js';
import { messageOf } from '../../values/errors.js';
import { engines, type Engine } from './engines.js';
import { linesOf, timeless } from './file-lines.js';
import { Mirror } from './mirror.js';

export interface FileComparison {
  /** The real path that it stands for. */
  file: string;
  outcome: 'same' | 'different' | 'other order' | 'only kettle' | 'only samovar' | 'unreadable';
  /** The first line that differs. It is null on a side that has ended before it. */
  line?: { number: number } & Record<Engine, string | null>;
  reason?: string;
}

/** The files and folders under a folder, by their paths from it. A folder's ends in a slash. The value tells versions apart. */
export type Listing = Map<string, string>;

export function listTree(root: string, folder = '', listing: Listing = new Map()): Listing {
  for (const { name, isFolder } of listLocalFolder(path.join(root, folder))) {
    const relative = path.join(folder, name);
    const stats = localStats(path.join(root, relative));
    if (isFolder) listTree(root, relative, listing.set(relative + path.sep, ''));
    else listing.set(relative, `${stats?.size} ${stats?.modified} ${stats?.inode}`);
  }
  return listing;
}

/** An engine's mirror after its run. */
export interface Tree {
  root: string;
  before: Listing;
  after: Listing;
}

/** What a run has made, changed or removed. */
export const changesIn = ({ before, after }: Tree): string[] =>
  [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));

const SHOWN_LENGTH = 200;

/** A long line is shown from near its first difference. */
function shownLines(lines: readonly (string | undefined)[]): Record<Engine, string | null> {
  const [a, b] = lines.map((line) => line && maskSecrets(Buffer.from(line, 'latin1').toString()));
  let same = 0;
  while (a && b && same < a.length && a[same] === b[same]) same++;
  const start = Math.max(0, same - SHOWN_LENGTH / 2);
  return {
    kettle: a?.slice(start, start + SHOWN_LENGTH) ?? null,
    samovar: b?.slice(start, start + SHOWN_LENGTH) ?? null,
  };
}

const hashOf = (line = ''): bigint => createHash('sha1').update(line, 'latin1').digest().readBigUInt64BE();

async function compareContents(files: readonly string[]): Promise<Omit<FileComparison, 'file'>> {
  const readers = files.map(linesOf);
  let line: FileComparison['line'];
  // The sums of the lines' hashes are equal if only the order differs.
  let balance = 0n;
  for (let number = 1; ; number++) {
    const [a, b] = [await readers[0].next(), await readers[1].next()].map((next) =>
      next.done ? undefined : next.value,
    );
    if (a === undefined && b === undefined) break;
    if (a === b) continue;
    line ??= { number, ...shownLines([a, b]) };
    balance += hashOf(a) - hashOf(b);
  }
  if (!line) return { outcome: 'same' };
  return { outcome: balance ? 'different' : 'other order', line };
}

/** The runs start at different times, so two new names that differ only in the time of day are a pair. */
function pairByTime(names: readonly string[], [a, b]: readonly Listing[]): Map<string, string> {
  const unpaired = names.filter((name) => b.has(name) && !a.has(name));
  const pairs = new Map<string, string>();
  for (const name of names.filter((each) => a.has(each) && !b.has(each))) {
    const at = unpaired.findIndex((other) => timeless(other) === timeless(name));
    if (at >= 0) pairs.set(name, unpaired.splice(at, 1)[0]);
  }
  return pairs;
}

/** Compares all that either run has changed, but for the real paths that `isSkipped` accepts. */
export async function compareFiles(
  trees: Record<Engine, Tree>,
  isSkipped: (file: string) => boolean,
): Promise<FileComparison[]> {
  const sides = engines.map((engine) => trees[engine]);
  const names = [...new Set(sides.flatMap(changesIn))].filter((name) => !isSkipped(Mirror.realPathOf(name))).sort();
  const listings = sides.map(({ after }) => after);
  const pairs = pairByTime(
    names.filter((name) => !trees.kettle.before.has(name)),
    listings,
  );
  const partners = new Set(pairs.values());
  const compared: FileComparison[] = [];
  for (const name of names.filter((each) => !partners.has(each))) {
    const file = Mirror.realPathOf(name);
    const both = [name, pairs.get(name) ?? name];
    const [inKettle, inSamovar] = listings.map((listing, side) => listing.has(both[side]));
    if (inKettle !== inSamovar) compared.push({ file, outcome: inKettle ? 'only kettle' : 'only samovar' });
    else if (!inKettle || name.endsWith(path.sep)) compared.push({ file, outcome: 'same' });
    else {
      const contents = await compareContents(sides.map(({ root }, side) => path.join(root, both[side]))).catch(
        (error: unknown) => ({ outcome: 'unreadable' as const, reason: messageOf(error) }),
      );
      compared.push({ file, ...contents });
    }
  }
  return compared;
}
