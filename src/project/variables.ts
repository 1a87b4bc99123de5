import { decryptPassword, exposeVariable, keepSecret, sealing } from './secrets.js';

const MAX_DEPTH = 50;
const MAX_CHANGES = 16;
const MAX_NESTED_REFERENCES = 100_000;
const MAX_NESTED_LENGTH = 64 << 20;

const mayHoldReference = (text: string): boolean => text.includes('$') || text.includes('%%');

/** Stops the expansion of a text whose references form a cycle, or multiply at every level. */
export class ExpansionLimit {
  #references = 0;
  #length = 0;

  check(what: string, value: string, depth: number): void {
    if (depth > MAX_DEPTH) throw new Error(`${what} refers to itself.`);
    if (depth && (++this.#references > MAX_NESTED_REFERENCES || (this.#length += value.length) > MAX_NESTED_LENGTH))
      throw new Error(`${what} is part of a text that expands out of all proportion.`);
  }
}

/** A set of Kettle variables. As in Kettle, a child starts from a copy and later changes to one do not affect the other. */
export class Variables {
  /** Shared with copies, and never changed. */
  #base: ReadonlyMap<string, string>;
  /** The variables that have been set on this copy. Undefined hides a variable of the base. */
  #changes = new Map<string, string | undefined>();

  constructor(values: Iterable<readonly [string, string]> = []) {
    this.#base = new Map(values);
  }

  get(name: string): string | undefined {
    return (this.#changes.has(name) ? this.#changes : this.#base).get(name);
  }

  /** Setting `undefined` removes the variable. */
  set(name: string, value: string | undefined): void {
    if (this.get(name) !== value) this.#changes.set(name, value);
  }

  setAll(values: Record<string, string>): this {
    for (const name in values) this.set(name, values[name]);
    return this;
  }

  /** Costs the same however many variables there are, since every step of every run takes one. */
  copy(): Variables {
    if (this.#changes.size > MAX_CHANGES) {
      this.#base = new Map(this.entries());
      this.#changes = new Map();
    }
    const copy = new Variables();
    copy.#base = this.#base;
    this.#changes.forEach((value, name) => copy.#changes.set(name, value));
    return copy;
  }

  entries(): [string, string][] {
    return [...new Map([...this.#base, ...this.#changes])].filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    );
  }

  /** Replaces `%%X%%`, then `${X}`, then `$[41,42]`. Unknown references stay as written. */
  expand(text: string): string {
    if (!mayHoldReference(text)) return text;
    const limit = new ExpansionLimit();
    const withWindowsStyle = text.includes('%%') ? this.#substitute(text, /%%([^]*?)(%%)/g, limit) : text;
    const substituted = this.#substitute(withWindowsStyle, /\$\{([^}]*)(}?)/g, limit);
    if (!substituted.includes('$[')) return substituted;
    return substituted.replace(/\$\[([^\]]+)]/g, (_, codes: string) =>
      codes
        .split(',')
        .map((code) => Buffer.of(/^[\da-f]+$/i.test(code) ? parseInt(code, 16) : 0).toString())
        .join(''),
    );
  }

  /** The password that a setting stands for. The setting or its variable's value may be encrypted. */
  expandPassword(stored: string): string {
    return keepSecret(decryptPassword(this.expand(decryptPassword(stored))));
  }

  /** The same, for a password that goes only to its server and into no message. */
  expandSecret(stored: string): string {
    return sealing(() => this.expandPassword(stored));
  }

  #substitute(text: string, reference: RegExp, limit: ExpansionLimit, depth = 0): string {
    let isOwnValue = false as boolean;
    const substituted = text.replace(reference, (whole, name: string, end: string) => {
      const value = end ? this.get(name) : undefined;
      isOwnValue ||= value === text;
      if (value === undefined || isOwnValue) return whole;
      limit.check(`The variable ${name}`, value, depth);
      exposeVariable(name, value);
      return mayHoldReference(value) ? this.#substitute(value, reference, limit, depth + 1) : value;
    });
    // As in Kettle, the value of a variable that refers to itself stays as it is.
    return isOwnValue ? text : substituted;
  }
}

/** The names of the variables that a text still refers to. */
export function referencesIn(text: string): string[] {
  if (!mayHoldReference(text)) return [];
  return [...text.matchAll(/\$\{([^}]+)}|%%([\w.]+)%%/g)].map(([, unix, windows]) => unix ?? windows);
}

/** Names the file that gets what steps pass to a servlet. */
export const SERVLET_VARIABLE = 'SAMOVAR_SERVLET_OUTPUT';
