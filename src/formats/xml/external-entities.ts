export const externalEntitiesIn = (doctype: string): string[] =>
  [...doctype.matchAll(/<!ENTITY\s+([^\s%]+)\s+(?:SYSTEM|PUBLIC)\s(?![^>]*NDATA)/g)].map(([, name]) => name);

/** An external entity would be read as empty text, so it is an error instead. */
export function refuseExternalEntity(name: string): never {
  throw new Error(`The XML uses the external entity "${name}". External entities are not read.`);
}
