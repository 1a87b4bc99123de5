import { Document, isAlias, isCollection, isScalar, parseDocument, visit, type Node, type ScalarTag } from 'yaml';
import { attempt } from '../../values/errors.js';

export type Yaml = null | string | number | bigint | boolean | Date | Uint8Array | Yaml[] | Map<Yaml, Yaml>;

const options = { version: '1.1', intAsBigInt: true, uniqueKeys: false } as const;
const { schema } = new Document(null, options);

/** The anchors of a document, and a limit on how far aliases may expand. All parts of the document share them. */
export class Anchors {
  readonly nodes = new Map<string, Node>();
  #nodesLeft = Infinity;

  /** Allows a hundred nodes for each character that is read, with a cap on what one part may use. */
  allowFor(characters: number): void {
    this.#nodesLeft = Math.min(this.#nodesLeft + 100 * characters, 100_000 + 10 * characters);
  }

  /** Counts a node against the limit, and returns false if that is exceeded. A long text counts as several nodes. */
  count(node: Node): boolean {
    const textLength = isScalar(node) ? (node.source?.length ?? 0) : 0;
    this.#nodesLeft -= 1 + textLength / 100;
    return this.#nodesLeft >= 0;
  }
}

const MAX_DEPTH = 200;

/** YAML 1.1 reads these letters as Booleans, but Kettle's library reads them as text. */
const isBooleanLetter = (source: string): boolean => source.length === 1 && 'yYnN'.includes(source);

/** Parses a part of a YAML file. `firstLine` is the line at which the part starts, for messages. */
export function contentOf(text: string, firstLine: number, anchors: Anchors): Yaml {
  const fail = (at: number, reason: string): never => {
    throw new Error(`Line ${firstLine + text.slice(0, at).split('\n').length - 1} of the YAML: ${reason}`);
  };
  const document = parseDocument(text, { ...options, schema, prettyErrors: false });
  const [error] = document.errors;
  const tooDeep = `It is nested over ${MAX_DEPTH} deep, or an alias is inside its own anchor.`;
  if (error) fail(error.pos[0], error.code === 'RESOURCE_EXHAUSTION' ? tooDeep : error.message);
  anchors.allowFor(text.length);
  // Aliases are resolved here, because the library cannot see anchors in other parts, and allows only a hundred
  // aliases.
  visit(document, {
    Node(_, node, ancestors) {
      if (!anchors.count(node)) fail(0, 'Its aliases expand out of all proportion.');
      if (ancestors.length > MAX_DEPTH && ancestors.filter(isCollection).length > MAX_DEPTH) fail(0, tooDeep);
      if (isAlias(node))
        return anchors.nodes.get(node.source) ?? fail(node.range?.[0] ?? 0, `No anchor is named ${node.source}.`);
      if (node.anchor) anchors.nodes.set(node.anchor, node);
      // The node is visited again in place of each alias. There it must not hide a later anchor with the same name.
      node.anchor = undefined;
      if (isScalar(node) && isBooleanLetter(node.source ?? '')) node.value = node.source;
      return undefined;
    },
  });
  return document.toJS({ mapAsMap: true }) as Yaml;
}

const typedScalars = schema.tags.filter(
  (tag): tag is ScalarTag & { test: RegExp } => tag.default === true && Boolean(tag.test),
);
const IS_TYPED = new RegExp(typedScalars.map(({ test }) => test.source).join('|'));

/** Returns undefined for text that only looks like a number, such as `0x_`. */
function plainScalar(source: string): Yaml | undefined {
  if (isBooleanLetter(source) || !IS_TYPED.test(source)) return source;
  const value = attempt(() =>
    typedScalars.find(({ test }) => test.test(source))?.resolve(source, () => undefined, options),
  );
  return (isScalar(value) ? value.value : value) as Yaml | undefined;
}

const FLAT_PAIR =
  /^( *(?:- +)?)(\w[\w.-]{0,999}):(?: +(?:"([^"\\]*)"|'([^']*)'|((?:[\p{L}\p{N}]|-\d)(?:[^\t:#]|:(?=\S))*)))?$/u;

/**
 * Parses the most common record, which has one `key: scalar` on each line, many times faster than the library does.
 * The first line may start with a dash. Returns undefined for any other record.
 */
export function flatMapOf(lines: string[]): Map<Yaml, Yaml> | undefined {
  const map = new Map<Yaml, Yaml>();
  let indent = -1;
  for (const line of lines) {
    if (!line) continue;
    const match = line.length < 10_000 && FLAT_PAIR.exec(line);
    if (!match || (indent >= 0 && (match[1].length !== indent || match[1].includes('-')))) return undefined;
    const plain = match.at(5) ?? '';
    const key = plainScalar(match[2]);
    const value = match.at(3) ?? match.at(4) ?? plainScalar(plain);
    if (key === undefined || value === undefined || plain.endsWith(' ')) return undefined;
    indent = match[1].length;
    map.set(key, value);
  }
  return map.size ? map : undefined;
}
