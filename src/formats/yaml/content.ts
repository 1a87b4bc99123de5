import { Document, isAlias, isCollection, isScalar, parseDocument, visit, type Node, type ScalarTag } from 'yaml';
import { attempt } from '../../values/errors.js';

export type Yaml = null | string | number | bigint | boolean | Date | Uint8Array | Yaml[] | Map<Yaml, Yaml>;

const options = { version: '1.1', intAsBigInt: true, uniqueKeys: false } as const;
const { schema } = new Document(null, options);

/** What aliases may name, and how far they may expand. Both outlast a part of a document. */
export class Anchors {
  readonly nodes = new Map<string, Node>();
  #credit = Infinity;

  /** Each character earns a hundred nodes, of which one part can spend only so many. */
  earn(characters: number): void {
    this.#credit = Math.min(this.#credit + 100 * characters, 100_000 + 10 * characters);
  }

  /** Tells whether there is credit for a node. A long text counts as several. */
  spend(node: Node): boolean {
    return (this.#credit -= 1 + (isScalar(node) ? (node.source?.length ?? 0) / 100 : 0)) >= 0;
  }
}

const MAX_DEPTH = 200;

/** YAML 1.1 has these for Booleans, but Kettle's library does not. */
const isLetter = (source: string): boolean => source.length === 1 && 'yYnN'.includes(source);

/** What some YAML holds, which starts at a line of its file. */
export function contentOf(text: string, firstLine: number, anchors: Anchors): Yaml {
  const fail = (at: number, reason: string): never => {
    throw new Error(`Line ${firstLine + text.slice(0, at).split('\n').length - 1} of the YAML: ${reason}`);
  };
  const document = parseDocument(text, { ...options, schema, prettyErrors: false });
  const [error] = document.errors;
  const tooDeep = `It is nested over ${MAX_DEPTH} deep, or an alias is inside its own anchor.`;
  if (error) fail(error.pos[0], error.code === 'RESOURCE_EXHAUSTION' ? tooDeep : error.message);
  anchors.earn(text.length);
  // The library's own aliases know no other part, and it allows only a hundred to an anchor.
  visit(document, {
    Node(_, node, ancestors) {
      if (!anchors.spend(node)) fail(0, 'Its aliases expand out of all proportion.');
      if (ancestors.length > MAX_DEPTH && ancestors.filter(isCollection).length > MAX_DEPTH) fail(0, tooDeep);
      if (isAlias(node))
        return anchors.nodes.get(node.source) ?? fail(node.range?.[0] ?? 0, `No anchor is named ${node.source}.`);
      if (node.anchor) anchors.nodes.set(node.anchor, node);
      // It is met again wherever an alias stood, and must not hide a later anchor of its name there.
      node.anchor = undefined;
      if (isScalar(node) && isLetter(node.source ?? '')) node.value = node.source;
      return undefined;
    },
  });
  return document.toJS({ mapAsMap: true }) as Yaml;
}

const typedScalars = schema.tags.filter(
  (tag): tag is ScalarTag & { test: RegExp } => tag.default === true && Boolean(tag.test),
);
const IS_TYPED = new RegExp(typedScalars.map(({ test }) => test.source).join('|'));

/** Undefined for what only looks like a number, such as `0x_`. */
function plainScalar(source: string): Yaml | undefined {
  if (isLetter(source) || !IS_TYPED.test(source)) return source;
  const value = attempt(() =>
    typedScalars.find(({ test }) => test.test(source))?.resolve(source, () => undefined, options),
  );
  return (isScalar(value) ? value.value : value) as Yaml | undefined;
}

const FLAT_PAIR =
  /^( *(?:- +)?)(\w[\w.-]{0,999}):(?: +(?:"([^"\\]*)"|'([^']*)'|((?:[\p{L}\p{N}]|-\d)(?:[^\t:#]|:(?=\S))*)))?$/u;

/**
 * Reads the everyday record, a `key: scalar` on each line, many times faster than the library does. The first may
 * follow a dash. Gives undefined for anything else.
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
