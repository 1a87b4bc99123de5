import type { XmlDocument } from 'libxml2-wasm';
import { declaredEncoding } from '../../document/xml.js';
import { textsOf } from '../../formats/texts.js';
import { documentParts, type CutOptions, type CutPart, type XmlPart } from '../../formats/xml/document-parts.js';
import { parseXml, requireRoomForTree, TOO_LARGE, withXml } from '../../formats/xml/document.js';
import { fromAncestor, fromRoot, loopUnit, staysInside, type Unit } from '../../formats/xml/path-scope.js';
import { prunedDocuments } from '../../formats/xml/pruning.js';
import { namedSchema, Schemas } from '../../formats/xml/schemas.js';
import { folderOf, wholeBytes } from '../../io/file-system/input-file.js';
import { tuning } from '../../io/tuning.js';
import { utf8Chunks } from '../../io/text/transcode.js';
import { checkXPathFunctions, JaxenPaths } from '../../languages/xpath/jaxen.js';
import { choice, defineStep, expanded, flag, list, readsFile, text } from '../../sdk/index.js';
import { joined, Layout } from '../../values/layout.js';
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
import { absolute, pathOf, xmlRows, type OutsideTexts } from '../shared/documents/xml-rows.js';
import { declaredField } from '../shared/field-settings.js';
import { fieldTags } from '../shared/get-fields.js';
import { leading, withLabels } from '../shared/with-labels.js';

const pathsOf = ({ loopPath, fields }: { loopPath: string; fields: { path: string }[] }): string[] => [
  loopPath,
  ...fields.map(({ path }) => path),
];

/** A smaller file is read whole, so that an error anywhere in it is found before any row is put out. */
const STREAMED_BYTES = 4 << 20;

/** The `values` of a part are its `linesBefore`, the input row and the fields of the file. */
interface PartSource extends Pick<OutsideTexts, 'ofRoot'> {
  inputSize: number;
}

export default defineStep({
  type: 'getXMLData',
  name: 'Get data from XML',
  kind: 'source',
  traits: ['has lists replaced by injection', 'has a costly decoder'],
  summary: 'Reads rows from XML files or fields: one for each node at a path, with an XPath for each field.',
  differences: [
    '`text()` gives the whole text, also across entities and CDATA sections.',
    'A document that uses an external entity is an error, where Kettle reads it as nothing.',
    'Every token in a path is replaced. Its value is always a string literal, even if it holds quotes.',
    'A file over 4 MB is streamed if the paths allow that, so rows may come out before a later error fails the step.',
  ],
  settings: leading(
    {
      ...withLabels(documentSettings, {
        isInField: 'XML source is defined in a field',
        isFileName: 'XML source is a filename',
        isUrl: 'Read source as Url',
      }),
      sourceField: documentField('XmlField', 'get XML source from a field'),
      encoding: text('encoding', {
        label: 'Encoding',
        about: 'As in Kettle, it has no effect. A document declares its own encoding, or is read as UTF-8.',
        holds: 'encoding',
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
          kind: choice('element_type', ['node', 'attribute', 'attribut'], {
            label: 'Element',
            otherwise: 'node',
            suggestions: ['node', 'attribut'],
            choiceLabels: { attribut: 'attribute' },
          }),
          result: choice('result_type', ['valueof', 'singlenode'], {
            label: 'Result type',
            otherwise: 'valueof',
            about: "`valueof` gives the node's text, and `singlenode` gives the node as XML.",
            choiceLabels: { valueof: 'Value of', singlenode: 'Single node' },
          }),
        },
        {
          label: 'Fields',
          getFields: { from: 'XML', ...fieldTags, trim: 'trim_type', path: 'xpath' },
        },
      ),
    },
    [
      'files',
      'loopPath',
      'prunePath',
      'knowsNamespaces',
      'ignoresComments',
      'validates',
      'usesTokens',
      'isInField',
      'sourceField',
    ],
  ),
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
  keepsLazy: true,
  layout: ({ settings, input }) =>
    (settings.isInField ? input : Layout.empty).add(
      ...settings.fields.map((each) => declaredField(each)),
      ...documentFields(settings),
    ),
  decoder({ settings, source, step }) {
    const { outside, parse, loopNodes, put } = xmlRows(settings, step);
    const { ofRoot, inputSize } = source as unknown as PartSource;
    outside.ofRoot = ofRoot;
    return (bytes, { values: [linesBefore, ...others] }) => {
      const part = { source: bytes, encoding: 'UTF-8', linesBefore: linesBefore as number };
      const inputRow = others.slice(0, inputSize);
      const fileValues = others.slice(inputSize);
      const tree = parse(part);
      try {
        for (const node of loopNodes(tree, part)) put(node, part, inputRow, (row) => joined(row, fileValues));
      } finally {
        tree.dispose();
      }
    };
  },
  create({ settings, step }) {
    const { fields, limit, validates } = settings;
    const { paths, textPaths, missing, outside, parse, loopNodes, put } = xmlRows(settings, step);
    const schemas = new Schemas();
    step.onClose(() => {
      paths.dispose();
      schemas.dispose();
    });

    const prunePath = settings.isInField ? '' : settings.prunePath.trim();
    const loopPath = absolute(settings.loopPath);
    const rootPaths = textPaths.map((path) => fromRoot(loopPath, path));
    const ancestorPaths = textPaths.map((path) => fromAncestor(loopPath, path));
    const unit = loopUnit(loopPath, fields.filter((_, i) => !rootPaths[i] && !ancestorPaths[i]).map(pathOf));
    /** While elements of this unit are whole, no path needs a second reading of the document. */
    const ancestorUnit = loopUnit(loopPath, fields.filter((_, i) => !rootPaths[i]).map(pathOf));
    const streamedBytes = Math.min(STREAMED_BYTES, tuning.memoryBytes);
    // Pruning hides a part of what is outside a node, so it can be ignored only if no field looks there.
    const ignoresPruning =
      !prunePath || (`${loopPath}/`.startsWith(`${absolute(prunePath)}/`) && fields.map(pathOf).every(staysInside));
    const hasIndependentParts =
      limit <= 0 && !settings.rowNumberField && !ancestorPaths.some(Boolean) && !fields.some(({ repeats }) => repeats);

    function validate(tree: XmlDocument, source: string | Buffer, { file }: Document): void {
      const schema = namedSchema(tree, file && folderOf(file));
      if (schema) schemas.validate(tree, schema);
      else parseXml(source, { validatesDtd: true }).dispose();
    }

    const cut = ({ chunks }: Document, units: Unit[], options?: CutOptions): AsyncGenerator<CutPart> =>
      documentParts(utf8Chunks(chunks(), declaredEncoding), units, { ...options, checkUncut: requireRoomForTree });

    /** Reads ahead until each of `rootPaths` has found its node, which is usually near the start. */
    async function readRootTexts(document: Document): Promise<OutsideTexts['ofRoot']> {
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
      outside.ofRoot = await readRootTexts(document);
      outside.ofAncestors = ancestorPaths.map(
        (path) => path && new AncestorTexts(path, cut(document, [path.unit]), paths, missing),
      );
      try {
        yield* cut(document, [whole], { preferred: ancestorUnit && [ancestorUnit], longestPreferred: streamedBytes });
      } finally {
        for (const texts of outside.ofAncestors) await texts?.close();
        outside.ofRoot = [];
        outside.ofAncestors = [];
      }
    }

    const isStreamed = ({ file }: Document): boolean =>
      ignoresPruning && !validates && (file?.size ?? 0) > streamedBytes;

    async function* partsOf(document: Document): AsyncGenerator<XmlPart | CutPart> {
      const { text, chunks } = document;
      if (unit && isStreamed(document)) yield* streamedParts(document, unit);
      else if (!prunePath) yield { source: text ?? (await wholeBytes(chunks(), TOO_LARGE)), linesBefore: 0 };
      else for await (const source of prunedDocuments(textsOf(chunks(), declaredEncoding), prunePath)) yield { source };
    }

    /** Has any thread read the parts. `constants` are the values that all their rows have. */
    function sendParts(document: Document, whole: Unit, constants: Row): Promise<void> {
      return step.sendingChunks(document.file?.size ?? 0, async (send) => {
        for await (const { source, linesBefore = 0 } of streamedParts(document, whole)) {
          const shape: PartSource = { ofRoot: outside.ofRoot, inputSize: document.row.length };
          await send([source as Buffer], shape, { values: [linesBefore, ...constants] });
        }
      });
    }

    /** Returns false once the limit is reached. */
    async function read(document: Document): Promise<boolean> {
      // Kettle does not fill in the file fields for a file that a field names.
      const complete = documentValues(settings, settings.isInField ? { ...document, file: undefined } : document);
      if (unit && hasIndependentParts && isStreamed(document)) {
        await sendParts(document, unit, complete(document.row.slice(), 0));
        return true;
      }
      for await (const part of partsOf(document)) {
        const tree = parse(part);
        try {
          if (validates) validate(tree, part.source, document);
          if ('before' in part) for (const texts of outside.ofAncestors) await texts?.enter(part, tree);
          for (const node of loopNodes(tree, part)) {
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
