// Edits XML as text, so that everything that is not edited is written back unchanged.

const valuePatterns: Partial<Record<string, RegExp>> = {};
const attributePatterns: Partial<Record<string, RegExp>> = {};

/** Returns an attribute of the first tag in some XML. Entities are not decoded. */
export const attributeOf = (xml: string, name: string): string | undefined =>
  (valuePatterns[name] ??= new RegExp(`^<[^>]*?\\s${name}=["']([^"']*)`)).exec(xml)?.[1];

/** Sets or removes an attribute of the first tag in some XML. */
export function withAttribute(xml: string, name: string, value: string | number | undefined): string {
  const close = xml.indexOf('>');
  if (close < 0 || !xml.startsWith('<')) return xml;
  const end = xml[close - 1] === '/' ? close - 1 : close;
  const pattern = (attributePatterns[name] ??= new RegExp(`\\s${name}=(?:"[^"]*"|'[^']*')`));
  return xml.slice(0, end).replace(pattern, '') + (value === undefined ? '' : ` ${name}="${value}"`) + xml.slice(end);
}

/** A pattern that matches each element with a name. Such elements must not be nested. */
export const elements = (name: string): RegExp => new RegExp(`<${name}(?=[\\s/>])[^>]*?(?:/>|>[^]*?</${name}>)`, 'g');
