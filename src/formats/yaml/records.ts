import { Anchors, contentOf, flatMapOf, type Yaml } from './content.js';

/** One row's worth of YAML: a document that is a map, or an item of a document that is a list. */
export interface YamlRecord {
  record: Yaml;
  /** Whether it is one of several items of a list. */
  isItem: boolean;
}

/** The library takes a hundred times a text's size in memory. */
const MAX_PART_LENGTH = 16 << 20;

const startsWithWord = (line: string, word: string): boolean =>
  line.startsWith(word) && (line.length === word.length || line[word.length] === ' ' || line[word.length] === '\t');

/** Splits lines into documents, and a document that is a list into its items. It looks only at the indentation. */
class RecordReader {
  readonly records: YamlRecord[] = [];
  readonly #anchors = new Anchors();
  /** The document's directives and its `---`, which every part of it needs. */
  #head: string[] = [];
  #lines: string[] = [];
  #length = 0;
  #lineNumber = 0;
  /** What each item starts with, if the document is a list. */
  #dash: string | undefined;
  #hasEarlierItems = false;

  add(line: string): void {
    const lines = this.#lines;
    if (startsWithWord(line, '...')) this.endDocument();
    else if (startsWithWord(line, '---')) {
      if (lines.length || this.#head.at(-1) === '---') this.endDocument();
      const hasContent = !/^---\s*(#|$)/.test(line);
      const target = hasContent ? this.#lines : this.#head;
      target.push(line.replace(/^---\s*(#.*)?$/, '---'));
    } else if (lines.length) {
      if (this.#dash && startsWithWord(line, this.#dash)) {
        this.#hasEarlierItems = true;
        this.#endPart(true);
      }
      this.#lines.push(line);
    } else if (line.startsWith('%') && this.#head.at(-1) !== '---') this.#head.push(line);
    else if (!/^[ \t]*(#|$)/.test(line)) {
      this.#dash = /^ *-(?=[ \t]|$)/.exec(line)?.[0];
      lines.push(line);
    }
    this.#lineNumber++;
    if (this.#lines.length) this.#length += line.length + 1;
    this.checkLength(0);
  }

  checkLength(unread: number): void {
    if (this.#length + unread > MAX_PART_LENGTH)
      throw new Error(
        `Line ${this.#firstLine} of the YAML: A document or an item of its list is over ${MAX_PART_LENGTH >> 20} MB.`,
      );
  }

  endDocument(lastLineEnd = '\n'): void {
    if (this.#lines.length) this.#endPart(this.#hasEarlierItems, lastLineEnd);
    this.#head = [];
    this.#dash = undefined;
    this.#hasEarlierItems = false;
    if (this.#anchors.nodes.size) this.#anchors.nodes.clear();
  }

  get #firstLine(): number {
    return this.#lineNumber - this.#lines.length + 1;
  }

  #endPart(isItem: boolean, lastLineEnd = '\n'): void {
    const head = this.#head;
    const lines = this.#lines;
    const content =
      (head.length > 1 ? undefined : flatMapOf(lines)) ??
      contentOf(head.concat(lines).join('\n') + lastLineEnd, this.#firstLine - head.length, this.#anchors);
    if (Array.isArray(content))
      for (const record of content) this.records.push({ record, isItem: isItem || content.length > 1 });
    else if (content !== null) this.records.push({ record: content, isItem });
    this.#lines = [];
    this.#length = 0;
  }
}

/** Yields the records of a text in batches. */
export async function* yamlRecords(texts: AsyncIterable<string> | Iterable<string>): AsyncGenerator<YamlRecord[]> {
  const reader = new RecordReader();
  let unread = '';
  let followsCr = false;
  for await (const text of texts) {
    const lines = (followsCr ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/);
    lines[0] = unread + lines[0];
    unread = lines.pop() ?? '';
    if (text) followsCr = text.endsWith('\r');
    for (const line of lines) reader.add(line);
    reader.checkLength(unread.length);
    yield reader.records.splice(0);
  }
  if (unread) reader.add(unread);
  reader.endDocument(unread ? '' : '\n');
  yield reader.records;
}
