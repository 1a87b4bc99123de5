/** With `swaps`, exchanging two neighbours is one edit. */
function editDistance(a: string, b: string, swaps: boolean): number {
  const width = b.length + 1;
  if (cells.length < 3 * width) cells = new Int32Array(3 * width);
  let twoAbove = 0;
  let above = width;
  let current = 2 * width;
  for (let j = 0; j < width; j++) cells[above + j] = j;
  for (let i = 1; i <= a.length; i++) {
    cells[current] = i;
    for (let j = 1; j < width; j++) {
      const cost = Number(a.charCodeAt(i - 1) !== b.charCodeAt(j - 1));
      const least = Math.min(cells[above + j] + 1, cells[current + j - 1] + 1, cells[above + j - 1] + cost);
      const swapped = swaps && i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      cells[current + j] = swapped ? Math.min(least, cells[twoAbove + j - 2] + cost) : least;
    }
    [twoAbove, above, current] = [above, current, twoAbove];
  }
  return cells[above + b.length];
}

/** The last three rows of the table of distances. */
let cells = new Int32Array(192);

/** For each UTF-16 unit, a bit for each place where the current text has it. */
const placesOf = new Int32Array(0x10000);

/** Myers' method, for an `a` of 1 to 32 units: a column of the table is two words, marking where it rises and falls. */
function shortEditDistance(a: string, b: string): number {
  for (let i = 0; i < a.length; i++) placesOf[a.charCodeAt(i)] |= 1 << i;
  const last = a.length - 1;
  let distance = a.length;
  for (let j = 0, rises = -1, falls = 0; j < b.length; j++) {
    const matches = placesOf[b.charCodeAt(j)] | falls;
    const stays = (((matches & rises) + rises) ^ rises) | matches;
    const grows = falls | ~(stays | rises);
    const shrinks = rises & stays;
    distance += ((grows >>> last) & 1) - ((shrinks >>> last) & 1);
    const growsAbove = (grows << 1) | 1;
    rises = (shrinks << 1) | ~(stays | growsAbove);
    falls = growsAbove & stays;
  }
  for (let i = 0; i < a.length; i++) placesOf[a.charCodeAt(i)] = 0;
  return distance;
}

export const levenshtein = (a: string, b: string): number =>
  a.length > 0 && a.length <= 32 ? shortEditDistance(a, b) : editDistance(a, b, false);

export const damerauLevenshtein = (a: string, b: string): number => editDistance(a, b, true);

/** With Kettle's costs, the alignment's score is minus the edits, whatever the case. */
export const needlemanWunsch = (a: string, b: string): number => 0 - levenshtein(a.toLowerCase(), b.toLowerCase());

/** The characters of `a` that `b` has from `before` places earlier to `after` later, in the order of each text. */
function commonCharacters(a: string, b: string, before: number, after: number): [string, string] {
  const taken = new Uint8Array(b.length);
  let inA = '';
  for (let i = 0; i < a.length; i++) {
    let j = b.indexOf(a[i], i - before);
    while (j >= 0 && taken[j]) j = b.indexOf(a[i], j + 1);
    if (j < 0 || j > i + after) continue;
    taken[j] = 1;
    inA += a[i];
  }
  let inB = '';
  for (let j = 0; j < b.length; j++) if (taken[j]) inB += b[j];
  return [inA, inB];
}

function jaroScore(a: string, b: string, inA: string, inB: string): number {
  const matches = inA.length;
  if (matches === 0 || matches !== inB.length) return 0;
  let misplaced = 0;
  for (let i = 0; i < matches; i++) if (inA[i] !== inB[i]) misplaced++;
  return (matches / a.length + matches / b.length + (matches - (misplaced >> 1)) / matches) / 3;
}

function commonPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

export function jaro(a: string, b: string): number {
  const [shorter, longer] = a.length > b.length ? [b, a] : [a, b];
  const reach = Math.max((longer.length >> 1) - 1, 0);
  return jaroScore(a, b, ...commonCharacters(shorter, longer, reach, reach));
}

/** As in Kettle's Calculator: a common prefix of any length counts, but only from a score of 0.7. */
export function jaroWinkler(a: string, b: string): number {
  const score = jaro(a, b);
  const weight = Math.min(0.1, 1 / Math.max(a.length, b.length));
  return score < 0.7 ? score : score + weight * commonPrefixLength(a, b) * (1 - score);
}

/** The SecondString library's variant, which Fuzzy match uses: its window depends on the shorter text. */
export function secondStringJaro(a: string, b: string): number {
  const reach = (Math.min(a.length, b.length) >> 1) + 1;
  return jaroScore(a, b, commonCharacters(a, b, reach, reach - 1)[0], commonCharacters(b, a, reach, reach - 1)[0]);
}

export function secondStringJaroWinkler(a: string, b: string): number {
  const score = secondStringJaro(a, b);
  return score + Math.min(4, commonPrefixLength(a, b)) * 0.1 * (1 - score);
}

const letterPairs = (text: string): string[] => Array.from(text.matchAll(/(?=([^ \t-\r]{2}))/g), (match) => match[1]);

/** The share of pairs of neighbouring letters that two texts have in common. */
export function pairSimilarity(a: string, b: string): number {
  if (!a && !b) return 1;
  const own = letterPairs(a);
  const others = letterPairs(b);
  const total = own.length + others.length;
  let common = 0;
  for (const pair of own) {
    const index = others.indexOf(pair);
    if (index < 0) continue;
    others.splice(index, 1);
    common++;
  }
  return (2 * common) / total;
}
