const MAX_DEPTH = 50;

/** A set of Kettle variables. As in Kettle, a child starts from a copy and later changes do not cross. */
export class Variables {
  readonly #values: Map<string, string>;

  constructor(values: Iterable<readonly [string, string]> = []) {
    this.#values = new Map(values);
  }

  get(name: string): string | undefined {
    return this.#values.get(name);
  }

  /** Setting `undefined` removes the variable. */
  set(name: string, value: string | undefined): void {
    if (value === undefined) this.#values.delete(name);
    else this.#values.set(name, value);
  }

  setAll(values: Record<string, string>): this {
    for (const name in values) this.#values.set(name, values[name]);
    return this;
  }

  copy(): Variables {
    return new Variables(this.#values);
  }

  entries(): [string, string][] {
    return [...this.#values];
  }

  /** Replaces `%%X%%`, then `${X}`, then `$[41,42]`. Unknown references stay as written. */
  expand(text: string): string {
    if (!text.includes('$') && !text.includes('%%')) return text;
    const substituted = this.#substitute(this.#substitute(text, /%%([^]*?)%%/g, 0), /\$\{([^}]*)}/g, 0);
    return substituted.replace(/\$\[([^\]]+)]/g, (_, codes: string) =>
      codes
        .split(',')
        .map((code) => Buffer.of(/^[\da-f]+$/i.test(code) ? parseInt(code, 16) : 0).toString())
        .join(''),
    );
  }

  #substitute(text: string, reference: RegExp, depth: number): string {
    return text.replace(reference, (whole, name: string) => {
      const value = this.#values.get(name);
      if (value === undefined || value === text) return value ?? whole;
      if (depth > MAX_DEPTH) throw new Error(`The variable ${name} refers to itself.`);
      return this.#substitute(value, reference, depth + 1);
    });
  }
}

/** The names of the variables that a text still refers to. */
export function referencesIn(text: string): string[] {
  return [...text.matchAll(/\$\{([^}]+)}|%%([\w.]+)%%/g)].map(([, unix, windows]) => unix ?? windows);
}
