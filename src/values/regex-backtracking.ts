/** A repeated group can take time that doubles with each character, and many `.*` in a row are nearly as slow. */
const SUSPECT = /\)[*+{]|(?:\.[*+](?:(?!\.[*+]).)*){4}/s;
const MAX_SUSPECTS = 5;

/** The first few of the user's regular expressions that may never finish. */
export const suspectRegexes = new Set<string>();
let onFirst: (() => void) | undefined;

/** Calls `act` as soon as such an expression has been compiled. */
export function onSuspectRegex(act: () => void): void {
  if (suspectRegexes.size) act();
  else onFirst = act;
}

export function noteRegex(pattern: string): void {
  if (suspectRegexes.size === MAX_SUSPECTS || !SUSPECT.test(pattern)) return;
  if (!suspectRegexes.size) onFirst?.();
  suspectRegexes.add(pattern);
}
