/** A step into a document: the name of a field, or a place in an array. */
export type PathKey = string | number;

/** The keys of one part of a path, such as `items[0][2]`. */
export function keysOfPart(part: string): PathKey[] {
  const [, name, brackets] = /^([^[]*)(.*)$/s.exec(part) as RegExpExecArray;
  if (!part || !/^(\[\s*\d+\s*])*$/.test(brackets))
    throw new Error(`"${part}" in a document path is not a name, with or without indexes such as [0].`);
  return [...(name ? [name] : []), ...(brackets.match(/\d+/g) ?? []).map(Number)];
}

/** A path as a query takes it, where `a[0].b` is `a.0.b`. */
export const dottedPath = (path: string): string => path.replaceAll('[', '.').replaceAll(']', '');
