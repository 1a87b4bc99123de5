import { xmlName } from '../../formats/xml/markup.js';
import { UnsupportedError } from '../../values/errors.js';
import type { Expression } from '../xpath/compile.js';
import { isTrue, nodesOf, numberOf, stringOf, type Context, type Item } from '../xpath/functions.js';
import { axes, TreeNode, uriOf } from '../xpath/tree.js';
import { isXsl, XSL } from './declarations.js';
import { formatNumbers, positionOf } from './numbering.js';
import { alternativesOf } from './patterns.js';

/** What instructions need from the stylesheet that they are in. */
export interface StylesheetScope {
  /** The declarations of a kind that have the given name. */
  all(kind: string, name?: string): TreeNode[];
  expression(element: TreeNode, text: string): Expression;
  matches(element: TreeNode, pattern: string, node: TreeNode): boolean;
  apply(frame: Frame, mode: string, given: TemplateParameters, below?: number): void;
  call(name: string, frame: Frame, given: TemplateParameters): void;
}

export interface Frame extends Context {
  sheet: StylesheetScope;
  /** The node that results are added to. */
  out: TreeNode;
  /** The current template rule. */
  rule?: { mode: string; precedence: number };
}

export type TemplateParameters = Map<string, Item>;

const collator = new Intl.Collator('en');

const evaluateAttribute = (element: TreeNode, name: string, frame: Frame): Item =>
  frame.sheet.expression(element, element.attribute(name) ?? '.')(frame);

const EMBEDDED = /\{\{|}}|\{((?:[^}'"]|'[^']*'|"[^"]*")+)}/g;

/** Evaluates an attribute value template, replacing each `{expression}`. */
const attributeTemplate = (element: TreeNode, name: string, frame: Frame): string | undefined =>
  element
    .attribute(name)
    ?.replace(EMBEDDED, (braces, text: string | undefined) =>
      text === undefined ? braces[0] : stringOf(frame.sheet.expression(element, text)(frame)),
    );

function evaluateContent(element: TreeNode, frame: Frame): TreeNode {
  const out = new TreeNode('root');
  runBody(element, { ...frame, out });
  return out;
}

/** The value of a variable or parameter. */
export function boundValue(element: TreeNode, frame: Frame): Item {
  if (element.attribute('select') !== undefined) return evaluateAttribute(element, 'select', frame);
  return element.children.length ? [evaluateContent(element, frame)] : '';
}

const parametersOf = (element: TreeNode, frame: Frame): TemplateParameters =>
  new Map(
    element.elements
      .filter((each) => isXsl(each, 'with-param'))
      .map((each) => [each.attribute('name') ?? '', boundValue(each, frame)]),
  );

/** Creates a frame for each node. */
export const framesOver = (nodes: TreeNode[], frame: Frame): Frame[] =>
  nodes.map((node, i) => ({ ...frame, node, current: node, position: i + 1, size: nodes.length }));

/** Creates frames for the nodes that an instruction selects, sorted as its `xsl:sort` elements say. */
function selectFrames(element: TreeNode, frame: Frame): Frame[] {
  let frames = framesOver(
    element.attribute('select') ? nodesOf(evaluateAttribute(element, 'select', frame)) : frame.node.children,
    frame,
  );
  const sorts = element.elements.filter((each) => isXsl(each, 'sort'));
  for (const sort of sorts.reverse()) {
    const isNumeric = attributeTemplate(sort, 'data-type', frame) === 'number';
    const sign = attributeTemplate(sort, 'order', frame) === 'descending' ? -1 : 1;
    const keyed = frames.map((each) => ({ each, key: stringOf(evaluateAttribute(sort, 'select', each)) }));
    const rank = (key: string): number => (Number.isNaN(numberOf(key)) ? -Number.MAX_VALUE : numberOf(key));
    frames = keyed
      .sort((a, b) => sign * (isNumeric ? rank(a.key) - rank(b.key) : collator.compare(a.key, b.key)))
      .map(({ each }) => each);
  }

  return sorts.length
    ? framesOver(
        frames.map(({ node }) => node),
        frame,
      )
    : frames;
}

function addAttributeSets(names: string | undefined, frame: Frame): void {
  for (const name of names?.trim().split(/\s+/) ?? [])
    for (const set of frame.sheet.all('attribute-set', name)) {
      addAttributeSets(set.attribute('use-attribute-sets'), frame);
      runBody(set, frame);
    }
}

function fill(element: TreeNode, frame: Frame): void {
  addAttributeSets(element.attribute('use-attribute-sets'), frame);
  runBody(element, frame);
}

function addNamed(kind: TreeNode['kind'], element: TreeNode, frame: Frame): TreeNode {
  const name = attributeTemplate(element, 'name', frame) ?? '';
  const unprefixed = kind === 'element' && !name.includes(':') ? element.namespaces[''] : undefined;
  const uri = attributeTemplate(element, 'namespace', frame) ?? unprefixed ?? uriOf(name, element.namespaces);
  const written =
    kind === 'attribute' && uri && !name.includes(':') ? `ns${frame.out.attributes.length}:${name}` : name;
  return new TreeNode(
    kind,
    frame.out,
    kind === 'comment' ? '' : xmlName(written),
    uri,
    kind === 'element' ? '' : evaluateContent(element, frame).text,
  );
}

const xslAttribute = (node: TreeNode, name: string): string | undefined =>
  node.attributes.find(({ local, uri }) => local === name && (uri || node.uri) === XSL)?.value;

/** Returns the prefixes that an attribute lists on an element and on its ancestors. */
const listedPrefixes = (element: TreeNode, name: string): string[] =>
  axes['ancestor-or-self'](element).flatMap((each) => xslAttribute(each, name)?.split(/\s+/) ?? []);

function refuseExtension(element: TreeNode): void {
  if (listedPrefixes(element, 'extension-element-prefixes').includes(element.name.split(':')[0]))
    throw new UnsupportedError(`The extension ${element.name}`);
}

function addLiteral(element: TreeNode, frame: Frame): void {
  refuseExtension(element);
  const out = new TreeNode('element', frame.out, element.name, element.uri);
  const excluded = [
    ...listedPrefixes(element, 'exclude-result-prefixes'),
    ...listedPrefixes(element, 'extension-element-prefixes'),
  ];

  out.namespaces = Object.fromEntries(
    Object.entries(element.namespaces).filter(
      ([prefix, uri]) => uri !== XSL && !excluded.includes(prefix || '#default'),
    ),
  );

  addAttributeSets(xslAttribute(element, 'use-attribute-sets'), { ...frame, out });
  for (const { name, uri } of element.attributes)
    if (uri !== XSL) new TreeNode('attribute', out, name, uri, attributeTemplate(element, name, frame));
  runBody(element, { ...frame, out });
}

const isRaw = (element: TreeNode): boolean => element.attribute('disable-output-escaping') === 'yes';

const instructions: Record<string, (element: TreeNode, frame: Frame) => unknown> = {
  'apply-templates'(element, frame) {
    const given = parametersOf(element, frame);
    for (const each of selectFrames(element, frame)) frame.sheet.apply(each, element.attribute('mode') ?? '', given);
  },
  'apply-imports': (_, frame) => frame.sheet.apply(frame, frame.rule?.mode ?? '', new Map(), frame.rule?.precedence),
  'call-template': (element, frame) =>
    frame.sheet.call(element.attribute('name') ?? '', frame, parametersOf(element, frame)),
  'for-each': (element, frame) => selectFrames(element, frame).forEach((each) => runBody(element, each)),
  if: (element, frame) => isTrue(evaluateAttribute(element, 'test', frame)) && runBody(element, frame),
  choose(element, frame) {
    const branch = element.elements.find(
      (each) => isXsl(each, 'otherwise') || isTrue(evaluateAttribute(each, 'test', frame)),
    );
    if (branch) runBody(branch, frame);
  },
  text: (element, { out }) => out.addText(element.text, isRaw(element)),
  'value-of': (element, frame) =>
    frame.out.addText(stringOf(evaluateAttribute(element, 'select', frame)), isRaw(element)),
  'copy-of'(element, frame) {
    const item = evaluateAttribute(element, 'select', frame);
    if (!Array.isArray(item)) frame.out.addText(stringOf(item));
    else for (const node of item) frame.out.addCopy(node, true);
  },
  copy(element, frame) {
    const out = frame.out.addCopy(frame.node, false);
    if (frame.node.kind === 'element' || frame.node.kind === 'root') fill(element, { ...frame, out });
  },
  element: (element, frame) => fill(element, { ...frame, out: addNamed('element', element, frame) }),
  attribute: (element, frame) => addNamed('attribute', element, frame),
  comment: (element, frame) => addNamed('comment', element, frame),
  'processing-instruction': (element, frame) => addNamed('processing-instruction', element, frame),
  number(element, frame) {
    const { node, sheet } = frame;
    const test = (name: string, otherwise: (each: TreeNode) => boolean): typeof otherwise => {
      const pattern = element.attribute(name);
      return pattern ? (each) => sheet.matches(element, pattern, each) : otherwise;
    };
    const counts = test('count', ({ kind, name }) => kind === node.kind && name === node.name);

    const values = element.attribute('value')
      ? [Math.round(numberOf(evaluateAttribute(element, 'value', frame)))]
      : positionOf(
          node,
          element.attribute('level') ?? 'single',
          counts,
          test('from', () => false),
        );

    frame.out.addText(formatNumbers(values, attributeTemplate(element, 'format', frame) ?? '1'));
  },
  message(element, frame) {
    if (element.attribute('terminate') === 'yes')
      throw new Error(`The stylesheet stopped: ${evaluateContent(element, frame).text}`);
  },
};

/** Runs the children of an element. `given` holds the values of its parameters. */
export function runBody({ children }: TreeNode, outer: Frame, given?: TemplateParameters): void {
  let frame = outer;
  for (const child of children) {
    if (child.kind === 'text') frame.out.addText(child.value);
    else if (child.kind !== 'element' || isXsl(child, 'sort', 'fallback')) continue;
    else if (child.uri !== XSL) addLiteral(child, frame);
    else if (isXsl(child, 'variable', 'param')) {
      const name = child.attribute('name') ?? '';
      const { variable } = frame;
      const bound = (child.local === 'param' ? given?.get(name) : undefined) ?? boundValue(child, frame);
      frame = { ...frame, variable: (wanted) => (wanted === name ? bound : variable(wanted)) };
    } else if (Object.hasOwn(instructions, child.local)) instructions[child.local](child, frame);
    else throw new UnsupportedError(child.name);
  }
}

/** Elements that are not instructions themselves, but are read by their parent. */
const PARTS = ['variable', 'param', 'with-param', 'sort', 'when', 'otherwise'];
const EXPRESSIONS = ['select', 'test', 'use', 'value'];
const PATTERNS = ['match', 'count', 'from'];

/** Returns the XPath expressions in an attribute. `xslName` is its name on an XSLT element, and otherwise ''. */
function pathsIn(xslName: string, text: string): string[] {
  if (EXPRESSIONS.includes(xslName)) return [text];
  if (PATTERNS.includes(xslName)) return alternativesOf(text).map(({ path }) => path);
  return [...text.matchAll(EMBEDDED)].flatMap(([, path]) => (path ? [path] : []));
}

/** Throws if an element uses an unsupported feature, without running it. */
export function checkInstructions(element: TreeNode, sheet: StylesheetScope): void {
  for (const { name, value: text } of element.attributes) {
    for (const path of pathsIn(element.uri === XSL ? name : '', text)) sheet.expression(element, path);
  }
  for (const child of element.elements.filter((each) => !isXsl(each, 'fallback'))) {
    if (child.uri !== XSL) refuseExtension(child);
    else if (!isXsl(child, ...PARTS, ...Object.keys(instructions))) throw new UnsupportedError(child.name);
    checkInstructions(child, sheet);
  }
}
