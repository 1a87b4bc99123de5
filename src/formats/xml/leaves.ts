// Finds the most common form of element. Its texts hold no character that the XML parser would change, count apart or refuse.
const NAME = String.raw`[A-Za-z_][\w.:-]*`;
const SPECIAL = String.raw`<>&\0-\x1f\x7f-\x9f\u2028\ud800-\udfff\ufffe\uffff`;
const ATTRIBUTE = new RegExp(` (${NAME})="([^"]*)"`, 'g');
const LEAF = new RegExp(
  String.raw`((?:[ \t]|\r?\n)*)<(${NAME})((?: ${NAME}="[^"${SPECIAL}]*")*)(?:( ?/>)|>([^${SPECIAL}]*)</\2>)`,
  'y',
);

/** An element that holds no other, with the white space before it. */
interface Leaf {
  /** Each of its line ends is one LF. */
  gap: string;
  tagName: string;
  attributes: Record<string, string> | undefined;
  startTagLength: number;
  /** It is undefined if the tag closes itself. */
  content: string | undefined;
  /** The length of all of it, as it is written. */
  length: number;
}

/** It gives undefined if a name comes twice. */
function attributesOf(written: string): Record<string, string> | undefined {
  const attributes = Object.create(null) as Record<string, string>;
  for (let found; (found = ATTRIBUTE.exec(written));) {
    if (found[1] in attributes) {
      ATTRIBUTE.lastIndex = 0;
      return undefined;
    }
    attributes[found[1]] = found[2];
  }
  return attributes;
}

export function leafAt(text: string, at: number): Leaf | undefined {
  LEAF.lastIndex = at;
  const found = LEAF.exec(text);
  if (!found) return undefined;
  const { 1: gap, 2: tagName, 3: written, 4: ending = '>', 5: content } = found;
  const attributes = written ? attributesOf(written) : undefined;
  if (written && !attributes) return undefined;
  return {
    gap: gap && gap.includes('\r') ? gap.replaceAll('\r', '') : gap,
    tagName,
    attributes,
    startTagLength: 1 + tagName.length + written.length + ending.length,
    content,
    length: LEAF.lastIndex - at,
  };
}
