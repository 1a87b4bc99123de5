import type { XmlNode } from '../document/xml.js';

/**
 * The names that any reader of a log can see in the files: those of steps, connections, users, tables, files and so on.
 * Masking one of them because a password equals it would reveal that password.
 */
const sources = new Map<string, () => readonly string[]>();

/** `names` is called only when a secret turns up in a message. It replaces an earlier source with the same key. */
export function notePublicNames(key: string, names: () => readonly string[]): void {
  let known: readonly string[] | undefined;
  sources.set(key, () => (known ??= names()));
}

const NAMING_TAG = /(name|connection|database|directory|folder|file|host|server|schema|table|user)$/;

/** The names in a file, without the variables in them. */
export function namesIn({ name, text, children }: XmlNode): string[] {
  if (children.length) return children.flatMap(namesIn);
  return NAMING_TAG.test(name) && !text.includes('@') ? text.split(/\$\{.*?}|%%.*?%%/) : [];
}

export const publicNamesWith = (word: string): string[] =>
  [...sources.values()].flatMap((names) => names().filter((name) => name.includes(word)));

/** What our messages, and those of servers, put before a name. */
const BEFORE_NAME =
  /(?:\b(?:connection|user|role|database|schema|table|relation|column|field|step|entry|transformation|job|file|host|variable|parameter|named?|at|ENOTFOUND|EAI_AGAIN) ["'`[]?|:\/\/|@'?)$/i;

/** Whether the word at `start` is part of a longer one of `names`, or is one of them and is where a name is expected. */
export function isUsedAsName(text: string, start: number, word: string, names: readonly string[]): boolean {
  return names.some((name) => {
    if (name === word) return BEFORE_NAME.test(text.slice(Math.max(0, start - 20), start));
    const found = text.indexOf(name, start + word.length - name.length);
    return found >= 0 && found <= start;
  });
}
