import { createRequire } from 'node:module';
import type * as saxes from 'saxes';

let library: typeof saxes | undefined;

/** Whether a text is well-formed XML. Entities that it declares count as known, and are neither fetched nor expanded. */
export function isWellFormedXml(text: string): boolean {
  library ??= createRequire(import.meta.url)('saxes') as typeof saxes;
  const parser = new library.SaxesParser({ position: false });
  parser.on('doctype', (doctype) => {
    for (const [, name] of doctype.matchAll(/<!ENTITY\s+(\S+)/g)) parser.ENTITIES[name] = '';
  });
  try {
    parser.write(text).close();
    return true;
  } catch {
    return false;
  }
}
