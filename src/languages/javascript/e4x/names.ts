/** E4X's names and namespaces, which `==` compares by value. */
export abstract class XmlName {
  /** Null stands for any namespace. */
  abstract readonly uri: string | null;

  equals(other: unknown): boolean {
    return other instanceof XmlName && other.constructor === this.constructor && other.toString() === this.toString();
  }

  abstract toString(): string;
}

export class Namespace extends XmlName {
  constructor(
    readonly uri: string,
    /** The prefix is '' for the default namespace, and undefined if none has been chosen. */
    readonly prefix: string | undefined = uri ? undefined : '',
  ) {
    super();
  }

  toString(): string {
    return this.uri;
  }
}

export class QName extends XmlName {
  constructor(
    readonly uri: string | null,
    readonly localName: string,
  ) {
    super();
  }

  toString(): string {
    return this.uri === '' ? this.localName : `${this.uri ?? '*'}::${this.localName}`;
  }
}

/** Splits a name of the form `namespace::local`. The namespace is optional. */
export function splitName(name: string): { space?: string; local: string } {
  const at = name.lastIndexOf('::');
  return at < 0 ? { local: name } : { space: name.slice(0, at), local: name.slice(at + 2) };
}

export const isXmlName = (name: unknown): boolean => /^[\p{L}_][\p{L}\p{M}\d_.·-]*$/u.test(String(name));
