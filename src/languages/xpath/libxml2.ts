import { XmlXPath } from 'libxml2-wasm';
import { XPATH_TOKEN } from './compile.js';

const MAX_CACHED = 1000;

/**
 * What a name without a prefix matches: names in no namespace ('strict'), also those in a default namespace
 * ('default'), or names with any prefix ('any').
 */
export type PlainNames = 'strict' | 'default' | 'any';

/** Rewrites a path to match names as the document spells them, so that prefixes work without a list of namespaces. */
export function matchNamesAsWritten(path: string, plainNames: PlainNames): string {
  let expectsOperand = true;
  return path.replace(XPATH_TOKEN, (token, at: number) => {
    const isName = /^[\p{L}_]/u.test(token);
    const isNameTest = isName && expectsOperand && !/^\s*(\(|::)/.test(path.slice(at + token.length));
    expectsOperand = isName || token === '*' ? !expectsOperand : !/^["'\d.$)\]]/.test(token);
    if (!isNameTest || (plainNames === 'strict' && !token.includes(':'))) return token;
    if (token.endsWith('*')) return `*[starts-with(name(),'${token.slice(0, -1)}')]`;
    return `*[name()='${token}'${plainNames === 'any' ? ` or substring-after(name(),':')='${token}'` : ''}]`;
  });
}

/** Quotes any text as an XPath string expression. */
export const xpathLiteral = (text: string): string =>
  text.includes("'") ? `concat('${text.replaceAll("'", `',"'",'`)}')` : `'${text}'`;

/** Compiles XPath 1.0 with libxml2, and caches the recent paths. */
export class XPaths {
  readonly #compiled = new Map<string, XmlXPath>();

  constructor(private readonly plainNames: PlainNames) {}

  /** The result is valid only until the next call. */
  of(path: string): XmlXPath {
    let compiled = this.#compiled.get(path);
    if (compiled) return compiled;
    if (this.#compiled.size === MAX_CACHED) this.dispose();
    try {
      compiled = XmlXPath.compile(matchNamesAsWritten(path, this.plainNames));
    } catch (cause) {
      throw new Error(`${path} is not a valid XPath.`, { cause });
    }
    this.#compiled.set(path, compiled);
    return compiled;
  }

  dispose(): void {
    for (const compiled of this.#compiled.values()) compiled.dispose();
    this.#compiled.clear();
  }
}
