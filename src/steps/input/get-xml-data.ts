import { XmlElement, type XmlDocument, type XmlNode } from 'libxml2-wasm';
import { declaredEncoding } from '../../document/xml.js';
import { textsOf } from '../../formats/texts.js';
import { ChildTexts } from '../../formats/xml/child-texts.js';
import { documentParts, type CutOptions, type CutPart, type XmlPart } from '../../formats/xml/document-parts.js';
import { parseXml, requireRoomForTree, TOO_LARGE, withXml } from '../../formats/xml/document.js';
import { nodeText } from '../../formats/xml/nodes.js';
import { fromAncestor, fromRoot, loopUnit, staysInside, type Unit } from '../../formats/xml/path-scope.js';
import { prunedDocuments } from '../../formats/xml/pruning.js';
import { namedSchema, Schemas } from '../../formats/xml/schemas.js';
import { folderOf, wholeBytes } from '../../io/file-system/input-file.js';
import { tuning } from '../../io/tuning.js';
import { utf8Chunks } from '../../io/text/transcode.js';
import { checkXPathFunctions, JaxenPaths } from '../../languages/xpath/jaxen.js';
import { xpathLiteral, XPaths } from '../../languages/xpath/libxml2.js';
import { choice, defineStep, expanded, flag, list, readsFile, text } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import { parser } from '../../values/parse.js';
import { platform } from '../../values/platform.js';
import { trim } from '../../values/text.js';
import type { Row } from '../../values/value.js';
import { AncestorTexts } from '../shared/documents/ancestor-texts.js';
import {
  documentEffects,
  documentField,
  documentFields,
  documentFlow,
  documentSettings,
  documentsOf,
  documentValues,
  readingFile,
  requireSource,
  type Document,
} from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { declaredField, trimmedField } from '../shared/field-settings.js';
import { withLabels } from '../shared/with-labels.js';

const absolute = (path: string): string => (path.startsWith('/') ? path : `/${path}`);

const pathsOf = ({ loopPath, fields }: { loopPath: string; fields: { path: string }[] }): string[] => [
  loopPath,
  ...fields.map(({ path }) => path),
];

/** A field's XPath. For an attribute, it adds the `@` that the last step may lack. */
const pathOf = ({ kind, path }: { kind: string; path: string }): string =>
  kind === 'node' ? path : path.replace(/(^|\/)(?!@)([^/]*)$/, '$1@$2');

/** A smaller file is read whole, so that an error anywhere in it is found before any row is put out. */
const STREAMED_BYTES = 4 << 20;

export default defineStep({
  type: 'getXMLData',
  name: 'Get data from XML',
  kind: 'source',
  traits: ['has lists replaced by injection'],
  summary: 'Reads rows from XML files or fields: one for each node at a path, with an XPath for each field.',
  differences: [
    '`text()` gives the whole text, also across entities and CDATA sections.',
    'A document that uses an external entity is an error, where Kettle reads it as nothing.',
    'Every token in a path is replaced. Its value is always a string literal, even if it holds quotes.',
    'A file over 4 MB is streamed if the paths allow that, so rows may come out before a later error fails the step.',
  ],
  settings: {
    ...withLabels(documentSettings, {
      isInField: 'XML source is defined in a field',
      isFileName: 'XML source is a filename',
      isUrl: 'Read source as Url',
    }),
    sourceField: documentField('XmlField', 'get XML source from a field'),
    encoding: text('encoding', {
      label: 'Encoding',
      about: 'As in Kettle, it has no effect. A document declares its own encoding, or is read as UTF-8.',
    }),
    loopPath: expanded('loopxpath', {
      label: 'Loop XPath',
      decidesSupport: true,
      about: 'Each node that this path finds becomes a row.',
    }),
    prunePath: expanded('prunePath', {
      label: 'Prune path to handle large files',
      about: 'Reads a file one element at a time. The path names those elements.',
    }),
    knowsNamespaces: flag('namespaceaware', { label: 'Namespace aware' }),
    ignoresComments: flag('ignorecomments', { label: 'Ignore comments' }),
    validates: flag('validating', {
      label: 'Validate XML',
      about: 'Validates each document by the schema that it names, or else by its DTD.',
    }),
    usesTokens: flag('usetoken', {
      label: 'Use token',
      about: 'In a path, `@_name-` stands for the value of the earlier field `name`.',
    }),
    fields: list(
      'fields/field',
      {
        ...readFieldSettings,
        path: expanded('xpath', {
          label: 'XPath',
          decidesSupport: true,
          about: 'The path starts at the node of the loop.',
        }),
        kind: choice('element_type', ['node', 'attribute', 'attribut'], { label: 'Element', otherwise: 'node' }),
        result: choice('result_type', ['valueof', 'singlenode'], {
          label: 'Result type',
          otherwise: 'valueof',
          about: "`valueof` gives the node's text, and `singlenode` gives the node as XML.",
        }),
      },
      { label: 'Fields' },
    ),
  },
  flow: documentFlow,
  // Validation reads the schema that a document names.
  effects: (settings) => [...documentEffects(settings), ...(settings.validates ? [readsFile()] : [])],
  rejectsOutput: true,
  verify: (settings) => pathsOf(settings).forEach(checkXPathFunctions),
  check({ settings, dependsOn }) {
    dependsOn(...pathsOf(settings));
    requireSource(settings);
    const jaxen = new JaxenPaths('strict', false);
    const fields = settings.fields.filter(({ path }) => !settings.usesTokens || !path.includes('@_'));
    for (const path of [absolute(settings.loopPath), ...fields.map(pathOf)]) jaxen.requireValid(path);
  },
  start({ settings }) {
    if (!settings.loopPath) throw new Error('The loop XPath is empty.');
  },
  layout: ({ settings, input }) =>
    (settings.isInField ? input : Layout.empty).add(
      ...settings.fields.map((each) => declaredField(each)),
      ...documentFields(settings),
    ),
  create({ settings, step }) {
    const { fields, limit, validates } = settings;
    const plainNames = settings.knowsNamespaces ? 'default' : 'strict';
    const keepsCdata = fields.some(({ result }) => result === 'singlenode');
    const paths = new XPaths(plainNames);
    const schemas = new Schemas();
    const jaxen = new JaxenPaths(plainNames, keepsCdata);
    step.onClose(() => {
      paths.dispose();
      schemas.dispose();
    });

    const missing = platform.isOn('KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE') ? null : '';
    const prunePath = settings.isInField ? '' : settings.prunePath.trim();
    const loopPath = absolute(settings.loopPath);
    const loopNeedsJaxen = jaxen.isNeededFor(loopPath);
    const hasTokens = fields.map(({ path }) => settings.usesTokens && path.includes('@_'));
    /** For each field, its path if that finds one text and is the same for every row. */
    const textPaths = fields.map((each, i) => (each.result === 'valueof' && !hasTokens[i] ? pathOf(each) : ''));
    const rootPaths = textPaths.map((path) => fromRoot(loopPath, path));
    const ancestorPaths = textPaths.map((path) => fromAncestor(loopPath, path));
    const unit = loopUnit(loopPath, fields.filter((_, i) => !rootPaths[i] && !ancestorPaths[i]).map(pathOf));
    /** While elements of this unit are whole, no path needs a second reading of the document. */
    const ancestorUnit = loopUnit(loopPath, fields.filter((_, i) => !rootPaths[i]).map(pathOf));
    const streamedBytes = Math.min(STREAMED_BYTES, tuning.memoryBytes);
    // Pruning hides a part of what is outside a node, so it can be ignored only if no field looks there.
    const ignoresPruning =
      !prunePath || (`${loopPath}/`.startsWith(`${absolute(prunePath)}/`) && fields.map(pathOf).every(staysInside));
    const children = new ChildTexts(textPaths, settings.knowsNamespaces);
    /** For each field, what its entry in `rootPaths` finds. It is set only while a document is streamed. */
    let rootTexts: (string | null | undefined)[] = [];
    let ancestorTexts: (AncestorTexts | undefined)[] = [];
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
        if (rootTexts[i] !== undefined) return rootTexts[i];
        const ofAncestor = ancestorTexts[i]?.textFor(node);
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
          const place =
            linesBefore === undefined ? `Row ${step.counters.input + 1}` : `Line ${linesBefore + node.line}`;
          throw new Error(`${place}: ${messageOf(error)}`, { cause: error });
        }
        return step.reject(row.concat(values), { description: messageOf(error), code: 'GetXMLData001' });
      }
      previous = values;
      step.put(complete(row.concat(values), ++step.counters.input));
    }

    function validate(tree: XmlDocument, source: string | Buffer, { file }: Document): void {
      const schema = namedSchema(tree, file && folderOf(file));
      if (schema) schemas.validate(tree, schema);
      else parseXml(source, { validatesDtd: true }).dispose();
    }

    const cut = ({ chunks }: Document, units: Unit[], options?: CutOptions): AsyncGenerator<CutPart> =>
      documentParts(utf8Chunks(chunks(), declaredEncoding), units, { ...options, checkUncut: requireRoomForTree });

    /** Reads ahead until each of `rootPaths` has found its node, which is usually near the start. */
    async function readRootTexts(document: Document): Promise<typeof rootTexts> {
      const texts: (string | undefined)[] = [];
      const units = rootPaths.flatMap((each) => each?.unit ?? []);
      for await (const part of units.length ? cut(document, units) : []) {
        withXml(part.source, part, (tree) =>
          rootPaths.forEach((each, i) => (texts[i] ??= each && tree.get(paths.of(each.path))?.content)),
        );
        if (rootPaths.every((each, i) => !each || texts[i] !== undefined)) break;
      }
      return rootPaths.map((each, i) => each && (texts[i] ?? missing));
    }

    async function* streamedParts(document: Document, whole: Unit): AsyncGenerator<CutPart> {
      rootTexts = await readRootTexts(document);
      ancestorTexts = ancestorPaths.map(
        (path) => path && new AncestorTexts(path, cut(document, [path.unit]), paths, missing),
      );
      try {
        yield* cut(document, [whole], { preferred: ancestorUnit && [ancestorUnit], longestPreferred: streamedBytes });
      } finally {
        for (const texts of ancestorTexts) await texts?.close();
        rootTexts = [];
        ancestorTexts = [];
      }
    }

    async function* partsOf(document: Document): AsyncGenerator<XmlPart | CutPart> {
      const { text, file, chunks } = document;
      const isStreamed = unit && ignoresPruning && !validates && file && file.size > streamedBytes;
      if (isStreamed) yield* streamedParts(document, unit);
      else if (!prunePath) yield { source: text ?? (await wholeBytes(chunks(), TOO_LARGE)), linesBefore: 0 };
      else for await (const source of prunedDocuments(textsOf(chunks(), declaredEncoding), prunePath)) yield { source };
    }

    /** Returns false once the limit is reached. */
    async function read(document: Document): Promise<boolean> {
      // Kettle does not fill in the file fields for a file that a field names.
      const complete = documentValues(settings, settings.isInField ? { ...document, file: undefined } : document);
      for await (const part of partsOf(document)) {
        const tree = parseXml(part.source, { ...part, keepsCdata });
        jaxen.reset();
        try {
          if (validates) validate(tree, part.source, document);
          if ('before' in part) for (const texts of ancestorTexts) await texts?.enter(part, tree);
          if (settings.ignoresComments) for (const comment of tree.find('//comment()')) comment.remove();
          for (const node of loopNeedsJaxen ? jaxen.nodes(loopPath, tree.root) : tree.find(paths.of(loopPath))) {
            put(node, part, document.row, complete);
            if (limit > 0 && step.counters.input === limit) return false;
            if (step.isFull) await step.flush();
          }
        } finally {
          tree.dispose();
        }
      }
      return true;
    }

    return {
      async run() {
        for await (const document of documentsOf(settings, step)) {
          if (!(await readingFile(document.file, read(document)))) return;
        }
      },
    };
  },
});
