import { UnsupportedError } from '../../../values/errors.js';
import type { RemoteScope, Server } from './store.js';

/** The values of a scheme's variables by their names in lower case. One that is not set is ''. */
export type VfsVariables<Name extends string> = Record<Lowercase<Name>, string>;

interface Names<Name extends string> {
  used: readonly Name[];
  /** Those that cannot change a result here. */
  harmless: readonly string[];
}

/**
 * Reads the variables `vfs.SCHEME.NAME`, and `vfs.SCHEME.NAME.HOST`, which overrides it for one host. As in Kettle, the
 * case of NAME does not matter. Any other NAME is refused.
 */
export function vfsVariables<const Name extends string>(
  { scheme, host }: Pick<Server, 'scheme' | 'host'>,
  { variables }: RemoteScope,
  { used, harmless }: Names<Name>,
): VfsVariables<Name> {
  const values = new Map(used.map((name) => [name.toLowerCase(), '']));
  const given = variables.entries().filter(([variable, value]) => value && variable.startsWith(`vfs.${scheme}.`));
  for (const [variable, value] of given.sort(([a], [b]) => a.length - b.length)) {
    const [, , name, ...onlyFor] = variable.toLowerCase().split('.');
    if (onlyFor.length && onlyFor.join('.') !== host.toLowerCase()) continue;
    if (values.has(name)) values.set(name, value);
    else if (!harmless.some((each) => each.toLowerCase() === name))
      throw new UnsupportedError(`The variable ${variable}`);
  }
  return Object.fromEntries(values) as VfsVariables<Name>;
}

/** Java's reading of text as a Boolean. */
export const isTrue = (text: string, fallback: boolean): boolean => (text ? /^true$/i.test(text) : fallback);
