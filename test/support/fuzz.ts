import fc from 'fast-check';
import { messageOf } from '../../src/values/errors.js';

/** `FUZZ_TIMES=100 FUZZ_SEED=2 npx vitest run test/fuzz.test.ts` searches further. */
const [times, seed] = [Number(process.env.FUZZ_TIMES ?? 1), Number(process.env.FUZZ_SEED ?? 1)];

/** What JavaScript itself says of a fault in the program, as against one in the input. */
export const CRASH =
  /Cannot (read|set|destructure|convert|mix)|is not (a function|iterable|defined)|call stack|Invalid (\w+ length|count|time|code)|to a BigInt|BigInt size|out of range\. It must|must be of type|\[object |Unexpected (token|identifier|end of input)(?! in line)/;

/** The first input for each way in which `use` crashes. Any other error is an answer. */
export async function crashesOf<T>(inputs: fc.Arbitrary<T> | T[], runs: number, use: (input: T) => unknown) {
  const crashes: Record<string, string> = {};
  for (const input of Array.isArray(inputs) ? inputs : fc.sample(inputs, { seed, numRuns: runs * times })) {
    try {
      await use(input);
    } catch (error) {
      const isCrash = [TypeError, RangeError, ReferenceError, SyntaxError].some((kind) => error instanceof kind);
      const said = CRASH.exec(messageOf(error));
      if (isCrash || said)
        crashes[messageOf(error).slice(said?.index).slice(0, 70)] ??= JSON.stringify(input).slice(0, 300);
    }
  }
  return crashes;
}

/** Texts made of some blank-separated tokens, and of blanks. */
export const soup = (tokens: string, maxLength = 10) =>
  fc.array(fc.constantFrom(' ', ...tokens.split(' ')), { maxLength }).map((parts) => parts.join(''));

/** Up to three edits, each of which drops, doubles or replaces a token. */
export const edits = fc.array(
  fc.tuple(fc.nat(1e6), fc.nat(2), fc.nat(1e6)).map((edit) => [...edit]),
  { minLength: 1, maxLength: 3 },
);

export function edited(text: string, changes: number[][], token = /\w+|"[^"\n]*"|\S/g, spare?: string[]): string {
  for (const [place, kind, other] of changes) {
    const tokens = [...text.matchAll(token)];
    if (!tokens.length) break;
    const { 0: old, index } = tokens[place % tokens.length];
    const replacement = spare?.[other % spare.length] ?? tokens[other % tokens.length][0];
    text = text.slice(0, index) + ['', `${old} ${old}`, replacement][kind] + text.slice(index + old.length);
  }
  return text;
}
