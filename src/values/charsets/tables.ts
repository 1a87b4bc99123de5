import { createRequire } from 'node:module';

/** A code in hexadecimal, and the characters that it and the codes after it stand for. */
type Run = [code: string, characters: string];

/** data/charsets/README.md explains each part. */
export interface CharsetTable {
  base?: string;
  planes: { shifts?: string[]; runs: Run[]; written?: Run[] }[];
  unwritten?: string;
  replacement?: [plane: number, code: string];
  ranges?: [index: number, codePoint: number, count: number][];
}

const load = (name: string): unknown => createRequire(import.meta.url)(`#data/charsets/${name}.json`);

const spelling = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

let canonicalNames: Map<string, string> | undefined;

/** Java's own name for the charset that goes by a name. */
export function canonicalName(name: string): string | undefined {
  canonicalNames ??= new Map(
    Object.entries(load('aliases') as Record<string, string>).flatMap(([canonical, aliases]) =>
      [canonical, ...aliases.split(' ')].map((alias) => [spelling(alias), canonical]),
    ),
  );
  return canonicalNames.get(spelling(name));
}

export const tableNamed = (canonical: string): CharsetTable =>
  (load('single-byte') as Record<string, CharsetTable | undefined>)[canonical] ?? (load(canonical) as CharsetTable);

/** Visits each code of some runs, as a number, with its length in bytes and its code point. */
export function eachCode(runs: Run[], visit: (code: number, length: number, codePoint: number) => void): void {
  for (const [first, characters] of runs) {
    let code = parseInt(first, 16);
    for (const character of characters) visit(code++, first.length / 2, character.codePointAt(0) as number);
  }
}

const REMOVED = 0xfffd;

/** For each plane of a table, the code points by code. A code's length in bytes is in its highest byte. */
export function codePointsOf({ base, planes }: CharsetTable): Map<number, number>[] {
  const inherited = base ? codePointsOf(tableNamed(base)) : [];
  return planes.map(({ runs }, plane) => {
    const codePoints = inherited.at(plane) ?? new Map<number, number>();
    eachCode(runs, (code, length, codePoint) => {
      if (codePoint === REMOVED) codePoints.delete((length << 24) | code);
      else codePoints.set((length << 24) | code, codePoint);
    });
    return codePoints;
  });
}
