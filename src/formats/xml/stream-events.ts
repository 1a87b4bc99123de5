import { trim } from '../../values/text.js';
import { eventParser, localName } from './events.js';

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
  level: number;
  name: string | null;
  path: string;
  parent: OpenElement | undefined;
}

export interface XmlEvent {
  kind: keyof typeof eventNumbers;
  element: OpenElement;
  name: string | null;
  value: string | null;
  line: number;
  column: number;
  /** The number of events that the parser has seen so far, including those that give no row. */
  seen: number;
}

const isNamespace = (key: string): boolean => key === 'xmlns' || key.startsWith('xmlns:');

/** Yields the events of a document in batches. */
export async function* streamEvents(
  texts: AsyncIterable<string> | Iterable<string>,
  { keepsPrefixes, trims }: { keepsPrefixes: boolean; trims: boolean },
): AsyncGenerator<XmlEvent[]> {
  const parser = eventParser();
  const events: XmlEvent[] = [];
  const nameOf = keepsPrefixes ? String : localName;
  let element: OpenElement = { id: 0, level: 0, name: null, path: '', parent: undefined };
  let lastId = 0;
  let seen = 0;
  let line = 1;
  let column = 1;
  let tagLine = 1;
  let tagColumn = 1;

  function add(kind: XmlEvent['kind'], name: string | null = null, value: string | null = null): void {
    if (kind !== 'ATTRIBUTE' && kind !== 'NAMESPACE') seen++;
    events.push({ kind, element, name, value, line, column, seen });
  }
  /** An event starts where the one before it ended. Text ends once the next tag's first character has been read. */
  function notePosition(ahead = 1): void {
    line = parser.line;
    column = parser.column + ahead;
  }
  function addAttributes(attributes: Record<string, string>): void {
    if (keepsPrefixes)
      for (const key in attributes) if (isNamespace(key)) add('NAMESPACE', key.slice(6), attributes[key]);
    for (const key in attributes) if (!isNamespace(key)) add('ATTRIBUTE', nameOf(key), attributes[key]);
  }
  function addText(kind: XmlEvent['kind'], text: string): void {
    const value = trims ? trim(text, 'both') : text;
    if (value && element.level) add(kind, element.name, value);
    else seen++;
    notePosition(kind === 'CDATA' ? 1 : 0);
  }

  // Looping over a tag's attributes is slow even if it has none, so this flag avoids the loop.
  let hasAttributes = false;
  parser.on('attribute', () => (hasAttributes = true));
  parser.on('opentag', (tag) => {
    const name = nameOf(tag.name);
    element = { id: ++lastId, level: element.level + 1, name, path: `${element.path}/${name}`, parent: element };
    add('START_ELEMENT', name);
    if (hasAttributes) addAttributes(tag.attributes);
    hasAttributes = false;
    tagLine = line;
    tagColumn = column;
    notePosition();
  });
  parser.on('closetag', ({ isSelfClosing }) => {
    if (isSelfClosing) {
      line = tagLine;
      column = tagColumn;
    }
    add('END_ELEMENT', element.name);
    element = element.parent ?? element;
    notePosition();
  });
  parser.on('text', (text) => addText('CHARACTERS', text));
  parser.on('cdata', (text) => addText('CDATA', text));
  parser.on('comment', () => {
    seen++;
    notePosition(2);
  });
  parser.on('processinginstruction', () => {
    seen++;
    notePosition();
  });
  parser.on('xmldecl', () => notePosition());

  add('START_DOCUMENT');
  for await (const text of texts) {
    parser.write(text);
    yield events.splice(0);
  }
  const endLine = parser.line;
  const endColumn = parser.column + 1;
  parser.close();
  line = endLine;
  column = endColumn;
  add('END_DOCUMENT');
  yield events;
}
