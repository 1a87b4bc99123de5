import { XmlElement, type XmlDocument, type XmlNode } from 'libxml2-wasm';
import type { PureStep } from '../../../sdk/index.js';
import { ChildTexts } from '../../../formats/xml/child-texts.js';
import type { XmlPart } from '../../../formats/xml/document-parts.js';
import { parseXml } from '../../../formats/xml/document.js';
import { nodeText } from '../../../formats/xml/nodes.js';
import { JaxenPaths } from '../../../languages/xpath/jaxen.js';
import { xpathLiteral, XPaths } from '../../../languages/xpath/libxml2.js';
import { messageOf } from '../../../values/errors.js';
import { sameName } from '../../../values/names.js';
import { parser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { trim } from '../../../values/text.js';
import type { Row } from '../../../values/value.js';
import { trimmedField } from '../field-settings.js';
import type { AncestorTexts } from './ancestor-texts.js';

interface XmlSettings {
  loopPath: string;
  knowsNamespaces: boolean;
  ignoresComments: boolean;
  usesTokens: boolean;
  fields: (Parameters<typeof trimmedField>[0] & { path: string; kind: string; result: string; repeats: boolean })[];
}

/** For each field, what it finds outside the part of a streamed document that is being read. */
export interface OutsideTexts {
  ofRoot: (string | null | undefined)[];
  ofAncestors: (AncestorTexts | undefined)[];
}

interface XmlRows {
  /** The caller must dispose of them. */
  paths: XPaths;
  /** For each field, its path if that finds one text and is the same for every row. */
  textPaths: string[];
  /** The text of a path that finds nothing. */
  missing: string | null;
  outside: OutsideTexts;
  parse: (part: XmlPart) => XmlDocument;
  loopNodes: (tree: XmlDocument, part: XmlPart) => XmlNode[];
  /** Puts out the row of a node. Its values follow those of `row`, and `complete` adds any others. */
  put: (node: XmlNode, part: XmlPart, row: Row, complete: (row: Row, rowNumber: number) => Row) => void;
}

export const absolute = (path: string): string => (path.startsWith('/') ? path : `/${path}`);

/** A field's XPath. For an attribute, it adds the `@` that the last step may lack. */
export const pathOf = ({ kind, path }: { kind: string; path: string }): string =>
  kind === 'node' ? path : path.replace(/(^|\/)(?!@)([^/]*)$/, '$1@$2');

/** Compiles the making of a step's rows from XML documents or their parts, on any thread. */
export function xmlRows(settings: XmlSettings, step: PureStep): XmlRows {
  const { fields } = settings;
  const loopPath = absolute(settings.loopPath);
  const plainNames = settings.knowsNamespaces ? 'default' : 'strict';
  const keepsCdata = fields.some(({ result }) => result === 'singlenode');
  const paths = new XPaths(plainNames);
  const jaxen = new JaxenPaths(plainNames, keepsCdata);
  const missing = platform.isOn('KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE') ? null : '';
  const loopNeedsJaxen = jaxen.isNeededFor(loopPath);
  const hasTokens = fields.map(({ path }) => settings.usesTokens && path.includes('@_'));
  const textPaths = fields.map((each, i) => (each.result === 'valueof' && !hasTokens[i] ? pathOf(each) : ''));
  const children = new ChildTexts(textPaths, settings.knowsNamespaces);
  const outside: OutsideTexts = { ofRoot: [], ofAncestors: [] };
  let previous: Row | undefined;

  const withTokens = (path: string, values: Row): string =>
    path.replace(/@_([^-]*)-/g, (_, name: string) => {
      const index = fields.findIndex((each) => sameName(each.name, name));
      return index < 0 ? name : xpathLiteral(String(values[index] ?? null));
    });

  const readers = fields.map((each, i) => {
    const parse = parser(trimmedField(each));
    const written = pathOf(each);
    const givesString = each.result === 'valueof' && missing === '';
    const path = givesString ? `string(${written})` : written;
    const slot = children.slotOf(textPaths[i]);
    const textOf = (found: XmlNode | undefined): string | null => {
      if (!found) return missing;
      return each.result === 'valueof' ? found.content : nodeText(found);
    };
    const needsJaxen = jaxen.isNeededFor(hasTokens[i] ? withTokens(written, []) : written);

    function byJaxen(filled: string, node: XmlNode): string | null {
      return each.result === 'valueof' ? (jaxen.text(filled, node) ?? missing) : textOf(jaxen.nodes(filled, node)[0]);
    }

    function textAt(node: XmlNode, values: Row): string | null {
      if (needsJaxen) return byJaxen(hasTokens[i] ? withTokens(written, values) : written, node);
      if (slot !== undefined && node instanceof XmlElement) return children.texts[slot] ?? missing;
      if (outside.ofRoot[i] !== undefined) return outside.ofRoot[i];
      const ofAncestor = outside.ofAncestors[i]?.textFor(node);
      if (ofAncestor !== undefined) return ofAncestor;
      const found = node.eval(paths.of(hasTokens[i] ? withTokens(path, values) : path));
      return Array.isArray(found) ? textOf(found[0]) : String(found);
    }

    return (node: XmlNode, values: Row) => {
      const value = textAt(node, values);
      const trimmed = value && trim(value, each.trim);
      if (!trimmed && each.repeats && previous) return previous[i];
      return trimmed === null ? null : parse(trimmed);
    };
  });

  function put(
    node: XmlNode,
    { linesBefore }: XmlPart,
    row: Row,
    complete: (row: Row, rowNumber: number) => Row,
  ): void {
    const values: Row = [];
    if (node instanceof XmlElement) children.read(node);
    try {
      for (const read of readers) values.push(read(node, values));
    } catch (error) {
      if (!step.hasErrorHop) {
        const place = linesBefore === undefined ? `Row ${step.counters.input + 1}` : `Line ${linesBefore + node.line}`;
        throw new Error(`${place}: ${messageOf(error)}`, { cause: error });
      }
      return step.reject(row.concat(values), { description: messageOf(error), code: 'GetXMLData001' });
    }
    previous = values;
    step.put(complete(row.concat(values), ++step.counters.input));
  }

  function loopNodes(tree: XmlDocument, { linesBefore }: XmlPart): XmlNode[] {
    jaxen.reset();
    if (settings.ignoresComments) for (const comment of tree.find('//comment()')) comment.remove();
    const nodes = loopNeedsJaxen ? jaxen.nodes(loopPath, tree.root) : tree.find(paths.of(loopPath));
    // A later part of a streamed document may lack a declaration that an earlier part had.
    if (!nodes.length && !linesBefore) requireDeclaredPrefixes(tree);
    return nodes;
  }

  /** As in Kettle, a prefix that the document does not declare is an error once the loop's path comes to it. */
  function requireDeclaredPrefixes(tree: XmlDocument): void {
    const [plainStart] = loopPath.split(/[[(|]/);
    for (const { 1: prefix, index } of plainStart.matchAll(/(?<=\/)([\w.-]+):(?!:)/g)) {
      const isDeclared = tree.eval(`boolean(//namespace::*[name() = '${prefix}'])`);
      if (!isDeclared && tree.find(paths.of(`${plainStart.slice(0, index)}*`)).length)
        throw new Error(`The loop's path has the prefix "${prefix}", which the document does not declare.`);
    }
  }

  const parse = (part: XmlPart): XmlDocument => parseXml(part.source, { ...part, keepsCdata });
  return { paths, textPaths, missing, outside, parse, loopNodes, put };
}
