const entities: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export const withLineFeeds = (text: string): string => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);

function characterOf(reference: string, code: string | undefined, name: string): string {
  if (code) return String.fromCodePoint(Number(`0${code}`));
  return Object.hasOwn(entities, name) ? entities[name] : reference;
}

const withoutReferences = (text: string): string =>
  text.includes('&') ? text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, characterOf) : text;

const TEXT_OR_MARKUP = /<!\[CDATA\[([^]*?)\]\]>|<!--[^]*?-->|<\?[^]*?\?>|([^<]+)/g;

/** The text that the content of an element without children stands for. */
export function textOfContent(written: string): string {
  const content = withLineFeeds(written);
  if (!content.includes('<')) return withoutReferences(content);

  let text = '';
  let isAfterCdata = false;
  for (const match of content.matchAll(TEXT_OR_MARKUP)) {
    const cdata = match.at(1);
    const plain = match.at(2) ?? '';
    if (cdata !== undefined) {
      text += cdata;
      isAfterCdata = true;
    } else if (!isAfterCdata || plain.trim()) {
      // White space after a CDATA section is only indentation.
      text += withoutReferences(plain);
    }
  }
  return text;
}

/** Where the last line break and the indentation after it start, in the text before a tag. */
export function leadStart(gap: string): number {
  const blanksStart = gap.trimEnd().length;
  let lineBreak = gap.lastIndexOf('\n');
  if (lineBreak < 0) lineBreak = gap.lastIndexOf('\r');
  else if (gap[lineBreak - 1] === '\r') lineBreak--;
  return Math.max(blanksStart, lineBreak);
}

export const hasLineBreak = (text: string): boolean => /[\r\n]/.test(text);

/** The value of an attribute in a start tag, or undefined if it has none of that name. */
export function attributeIn(startTag: string, name: string): string | undefined {
  for (const [, key, , value] of startTag.matchAll(/([\w.:-]+)\s*=\s*(["'])(.*?)\2/gs))
    if (key === name) return textOfContent(value);
  return undefined;
}
