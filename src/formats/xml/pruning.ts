import { eventParser, localName } from './events.js';

/**
 * Cuts a long document into small ones, one for each element at a path. Each holds that element, its ancestors, and
 * the other content that came before it inside those ancestors.
 */
export async function* prunedDocuments(texts: AsyncIterable<string>, path: string): AsyncGenerator<string> {
  const wanted = path.split('/').filter(Boolean).map(localName);
  const parser = eventParser();
  /** The open elements on the path, each with the text between its start and that of its parent. */
  const open: { name: string; before: string }[] = [];
  const documents: string[] = [];
  let unused = '';
  let unusedFrom = 0;
  let kept = '';
  let depth = 0;
  const textSince = (): string => {
    const text = unused.slice(0, parser.position - unusedFrom);
    unused = unused.slice(text.length);
    unusedFrom = parser.position;
    return text;
  };

  parser.on('opentag', ({ name }) => {
    if (depth++ !== open.length || localName(name) !== wanted[open.length]) return;
    const text = textSince();
    const start = text.lastIndexOf('<');
    open.push({ name, before: kept + text.slice(0, start).trim() });
    kept = text.slice(start);
  });
  parser.on('closetag', () => {
    if (depth-- !== open.length) return;
    const element = kept + textSince();
    if (open.length === wanted.length) {
      const ends = open.slice(0, -1).reduce((after, { name }) => `</${name}>${after}`, '');
      documents.push(open.map(({ before }) => before).join('') + element + ends);
    }
    kept = open.pop()?.before ?? '';
  });

  for await (const text of texts) {
    unused += text;
    parser.write(text);
    yield* documents.splice(0);
  }
  parser.close();
}
