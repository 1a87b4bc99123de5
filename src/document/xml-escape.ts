import { textOfContent } from './xml-content.js';
import type { XmlNode } from './xml.js';

/** How characters are written, such as `/` as `&#x2f;`. Each version of Spoon has its own habits. */
type Spellings = Map<string, string>;

/** References, line ends, and the characters that some version of Spoon writes as references. */
const SPELLING = /&#?\w+;|\r\n?|[^\w ]/gu;

/** Notes the first spelling of each character in the texts of an element. */
function learnSpellings({ children, markup: { content } }: XmlNode, spellings: Spellings = new Map()): Spellings {
  for (const child of children) learnSpellings(child, spellings);
  // The line breaks of an empty list say nothing about those in a text.
  if (children.length || content.includes('<') || !content.trim()) return spellings;
  for (const [spelling] of content.matchAll(SPELLING)) {
    const character = textOfContent(spelling);
    if (!spellings.has(character)) spellings.set(character, spelling);
  }
  return spellings;
}

const DEFAULT_SPELLINGS: Partial<Record<string, string>> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
/** Written as they are, these would be changed or refused by a parser. */
const NEEDS_REFERENCE = /[^\t\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const ONE_CDATA_SECTION = /^<!\[CDATA\[(?![^]*\]\]>[^])[^]*\]\]>$/;

/** Writes the texts of one document, with the escapes and line ends that the document already uses. */
export class TextEscaper {
  readonly #spellings: Spellings;

  constructor(
    root: XmlNode,
    private readonly lineEnd: string,
    private readonly canEncode: (character: string) => boolean,
  ) {
    this.#spellings = learnSpellings(root);
  }

  /** The content for an element whose text has changed. */
  contentOf(node: XmlNode): string {
    const { text } = node;
    const old = node.markup.content;
    if (ONE_CDATA_SECTION.test(old) && text && !text.includes(']]>') && [...text].every((each) => this.#isPlain(each)))
      return `<![CDATA[${text.replaceAll('\n', this.lineEnd)}]]>`;

    // The lines of a script or a query that did not change keep their bytes.
    const oldLines = old.includes('<') ? [] : old.split(/(?<=\n|\r(?!\n))/);
    const keptLines = new Map(oldLines.map((line) => [textOfContent(line), line]));
    const ownSpellings = learnSpellings(node);
    const escaped = text
      .split(/(?<=\n)/)
      .map((line) => keptLines.get(line) ?? line.replace(/[^\w ]/gu, (each) => this.#spell(each, ownSpellings)))
      .join('')
      .replaceAll(']]>', ']]&gt;');
    // In a file with mixed line ends, a CR and the LF of an empty line after it would be read as one.
    return textOfContent(escaped) === text ? escaped : text.replace(/[^\w ]/gu, referenceTo);
  }

  #isPlain(character: string): boolean {
    return !NEEDS_REFERENCE.test(character) && this.canEncode(character);
  }

  #spell(character: string, ownSpellings: Spellings): string {
    const known = ownSpellings.get(character) ?? this.#spellings.get(character);
    if (known?.startsWith('&') && known.length > 1) return known;
    if (!this.#isPlain(character)) return referenceTo(character);
    if (character === '\n') return known ?? this.lineEnd;
    if (character === '>' && known) return known;
    return DEFAULT_SPELLINGS[character] ?? character;
  }
}

const referenceTo = (character: string): string => `&#x${(character.codePointAt(0) as number).toString(16)};`;
