import { trim } from '../../values/text.js';
import { ElementPaths, type ElementPath } from './element-paths.js';
import { eventParser, localName } from './events.js';
import { leafAt } from './leaves.js';

/** The kinds of event, by their numbers in StAX. */
export const eventNumbers = {
  START_ELEMENT: 1,
  END_ELEMENT: 2,
  CHARACTERS: 4,
  START_DOCUMENT: 7,
  END_DOCUMENT: 8,
  ATTRIBUTE: 10,
  CDATA: 12,
  NAMESPACE: 13,
};

export interface OpenElement {
  id: number;
  at: ElementPath;
  parent: OpenElement | undefined;
}

export interface XmlEvent {
  kind: keyof typeof eventNumbers;
  element: OpenElement;
  name: string | null;
  value: string | null;
  line: number;
  column: number;
  /** The number of events since the one before that give no row, such as comments. */
  skipped: number;
}

export interface EventOptions {
  keepsPrefixes: boolean;
  trims: boolean;
}

/** Where in a longer document some text goes on. */
export interface Resumption {
  /** The prolog and the start tags that are open. */
  head: string;
  openIds: number[];
  lastId: number;
  linesBefore: number;
}

const isNamespace = (key: string): boolean => key === 'xmlns' || key.startsWith('xmlns:');

/** Reads one document after another. It is itself the current event, which `take` must not keep. */
export class EventReader implements XmlEvent {
  kind: XmlEvent['kind'] = 'START_DOCUMENT';
  element: OpenElement;
  name: string | null = null;
  value: string | null = null;
  line = 1;
  column = 1;
  skipped = 0;
  readonly #root: OpenElement;
  #parser = eventParser();
  readonly #paths = new ElementPaths((tagName) => this.#nameOf(tagName));
  #lastId = 0;
  #tagLine = 1;
  #tagColumn = 1;
  /** Looping over a tag's attributes is slow even if it has none, so this flag avoids the loop. */
  #hasAttributes = false;
  #isSilent = false;
  #isAfterTag = false;
  #readsLeaves = false;

  constructor(
    private readonly options: EventOptions,
    private readonly take: (event: XmlEvent) => void,
  ) {
    this.element = this.#root = { id: 0, at: this.#paths.top, parent: undefined };
  }

  begin(): void {
    this.#reset();
    this.#add('START_DOCUMENT', null, null);
  }

  /** Begins in the middle of a document. Columns are then not known. */
  resume({ head, openIds, lastId, linesBefore }: Resumption): void {
    this.#reset();
    this.#isSilent = true;
    this.#parser.write(head);
    this.#isSilent = false;
    for (let open = this.element; open.parent; open = open.parent) open.id = openIds[open.at.level - 1];
    this.#lastId = lastId;
    this.#parser.line = linesBefore + 1;
  }

  write(text: string): void {
    // The parser gets one tag at a time, so that it is known when it stands between two.
    for (let at = 0, end; at < text.length; at = end) {
      if (this.#isAfterTag && this.#readsLeaves && this.element.parent) at = this.#readLeaves(text, at);
      if (at === text.length) return;
      end = text.indexOf('>', at) + 1 || text.length;
      this.#isAfterTag = false;
      this.#parser.write(text.slice(at, end));
    }
  }

  end(): void {
    this.#notePosition();
    const { line, column } = this;
    this.#parser.close();
    Object.assign(this, { line, column });
    this.#add('END_DOCUMENT', null, null);
  }

  #reset(): void {
    this.element = this.#root;
    this.line = this.column = 1;
    this.skipped = this.#lastId = 0;
    this.#hasAttributes = this.#isAfterTag = false;

    const parser = (this.#parser = eventParser());
    parser.on('attribute', () => (this.#hasAttributes = true));
    parser.on('opentag', ({ name, attributes }) => this.#open(name, attributes));
    parser.on('closetag', ({ isSelfClosing }) => this.#close(isSelfClosing));
    parser.on('text', (text) => this.#addText('CHARACTERS', text));
    parser.on('cdata', (text) => this.#addText('CDATA', text));
    parser.on('comment', () => this.#skip(2));
    parser.on('processinginstruction', () => this.#skip(1));
    parser.on('xmldecl', () => this.#notePosition());
  }

  /** Reads plain elements that hold no others, twice as fast as the parser. It gives the offset at which it stopped. */
  #readLeaves(text: string, from: number): number {
    const parser = this.#parser;
    let at = from;
    for (let leaf; (leaf = leafAt(text, at)); at += leaf.length) {
      const { gap, tagName, content } = leaf;
      const lineEnd = gap ? gap.lastIndexOf('\n') : -1;
      for (let i = 0; i <= lineEnd; i++) if (gap[i] === '\n') parser.line++;
      parser.column = (lineEnd < 0 ? parser.column : 0) + gap.length - lineEnd;
      if (gap) this.#addText('CHARACTERS', gap);

      parser.column += leaf.startTagLength - 1;
      this.#hasAttributes = leaf.attributes !== undefined;
      this.#open(tagName, leaf.attributes);
      if (content !== undefined) {
        parser.column += content.length + 1;
        if (content) this.#addText('CHARACTERS', content);
        parser.column += tagName.length + 2;
      }
      this.#close(content === undefined);
    }
    return at;
  }

  #add(kind: XmlEvent['kind'], name: string | null, value: string | null): void {
    this.kind = kind;
    this.name = name;
    this.value = value;
    if (!this.#isSilent) this.take(this);
    this.skipped = 0;
  }

  /** An event starts where the one before it ended. Text ends once the next tag's first character has been read. */
  #notePosition(ahead = 1): void {
    this.line = this.#parser.line;
    this.column = this.#parser.column + ahead;
  }

  #skip(ahead: number): void {
    this.skipped++;
    this.#notePosition(ahead);
  }

  #nameOf(written: string): string {
    return this.options.keepsPrefixes ? written : localName(written);
  }

  #open(tagName: string, attributes: Record<string, string> | undefined): void {
    const parent = this.element;
    this.#isAfterTag = true;
    // The parser limits what entities may add by the length of what it has read itself.
    if (!parent.parent) this.#readsLeaves = !Object.getOwnPropertyNames(this.#parser.ENTITIES).length;
    this.element = { id: ++this.#lastId, at: this.#paths.childOf(parent.at, tagName), parent };
    this.#add('START_ELEMENT', this.element.at.name, null);
    if (this.#hasAttributes && attributes) this.#addAttributes(attributes);
    this.#hasAttributes = false;
    this.#tagLine = this.line;
    this.#tagColumn = this.column;
    this.#notePosition();
  }

  #close(isSelfClosing: boolean): void {
    const { element } = this;
    this.#isAfterTag = true;
    if (isSelfClosing) {
      this.line = this.#tagLine;
      this.column = this.#tagColumn;
    }
    this.#add('END_ELEMENT', element.at.name, null);
    this.element = element.parent ?? element;
    this.#notePosition();
  }

  #addAttributes(attributes: Record<string, string>): void {
    if (this.options.keepsPrefixes)
      for (const key in attributes) if (isNamespace(key)) this.#add('NAMESPACE', key.slice(6), attributes[key]);
    for (const key in attributes) if (!isNamespace(key)) this.#add('ATTRIBUTE', this.#nameOf(key), attributes[key]);
  }

  #addText(kind: XmlEvent['kind'], text: string): void {
    const value = this.options.trims ? trim(text, 'both') : text;
    const { level, name } = this.element.at;
    if (value && level) this.#add(kind, name, value);
    else this.skipped++;
    this.#notePosition(kind === 'CDATA' ? 1 : 0);
  }
}
