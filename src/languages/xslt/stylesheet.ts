import { readablePath } from '../../io/file-system/fetching.js';
import { readLocalFile } from '../../io/local-files.js';
import { field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { withinStack } from '../../values/nesting.js';
import { compileXPath, nameTest, type Expression } from '../xpath/compile.js';
import {
  coreFunctions,
  inDocumentOrder,
  nodesOf,
  numberOf,
  stringOf,
  type Item,
  type XPathFunction,
} from '../xpath/functions.js';
import { treeOf } from '../xpath/copy-document.js';
import { TreeNode } from '../xpath/tree.js';
import { declarationsOf, fileNamed, isXsl, type Declaration, type StylesheetSource } from './declarations.js';
import {
  boundValue,
  checkInstructions,
  framesOver,
  runBody,
  type Frame,
  type StylesheetScope,
  type TemplateParameters,
} from './instructions.js';
import { serialize, type OutputRules } from './output.js';
import { alternativesOf } from './patterns.js';

/** The attributes of `xsl:output` that a step or entry can set. */
export const outputPropertyNames = [
  'method',
  'version',
  'encoding',
  'standalone',
  'indent',
  'omit-xml-declaration',
  'doctype-public',
  'doctype-system',
  'media-type',
];

export const xsltDifferences = [
  'Only XSLT 1.0 is run, whichever factory is chosen. Later instructions and functions, and Java extensions, are errors.',
  'HTML output is indented only on request. In Kettle, its blanks depend on the XSLT library that is installed.',
];

interface Memo<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

function getOrCreate<Key, Value>(memo: Memo<Key, Value>, key: Key, make: () => Value): Value {
  const value = memo.get(key) ?? make();
  memo.set(key, value);
  return value;
}

const textsOf = (item: Item): string[] => (Array.isArray(item) ? item.map(({ text }) => text) : [stringOf(item)]);

/** An XSLT 1.0 stylesheet. */
export class Stylesheet implements StylesheetScope {
  readonly output: OutputRules;
  readonly #declarations: Declaration[];
  /** The template rules, highest precedence and priority first. */
  readonly #rules: (Declaration & { mode: string; path: string; priority: number })[];
  readonly #compiled = new Map<TreeNode, Map<string, Expression>>();
  /** These caches are cleared for each document that is transformed. */
  readonly #matched = new Map<Expression, Map<TreeNode, Set<TreeNode>>>();
  readonly #keys = new Map<string, Map<string, TreeNode[]>>();
  readonly #documents = new Map<string, TreeNode>();
  #variable: (name: string) => Item = () => '';

  readonly #functions: Record<string, XPathFunction> = {
    ...coreFunctions,
    key: ({ node }, name, wanted) =>
      inDocumentOrder(textsOf(wanted).flatMap((text) => this.#index(stringOf(name), node.root).get(text) ?? [])),
    document: (_, names) =>
      inDocumentOrder(textsOf(names).map((name) => getOrCreate(this.#documents, name, () => this.#load(name)))),
    'format-number': (_, value, mask, name = '') => this.#formatted(numberOf(value), stringOf(mask), stringOf(name)),
  };

  /** `properties` override the stylesheet's `xsl:output`. */
  constructor(
    private readonly source: StylesheetSource,
    properties: { name: string; value: string }[],
  ) {
    this.#declarations = declarationsOf(source);
    const outputs = [...this.all('output').flatMap(({ attributes }) => attributes), ...properties];
    this.output = Object.fromEntries(outputs.map(({ name, value }) => [name, value]));

    this.#rules = this.#declarations
      .flatMap(({ element, precedence }) => {
        const pattern = isXsl(element, 'template') && element.attribute('match');
        const mode = element.attribute('mode') ?? '';
        return (pattern ? alternativesOf(pattern) : []).map(({ path, priority }) => ({
          element,
          precedence,
          mode,
          path,
          priority: Number(element.attribute('priority') ?? priority),
        }));
      })
      .reverse()
      .sort((a, b) => b.precedence - a.precedence || b.priority - a.priority);
  }

  transform(xml: string | Buffer, parameters: { name: string; value: Item }[]): string {
    for (const memo of [this.#matched, this.#keys, this.#documents]) memo.clear();
    const root = this.#parse(xml);
    const globals = new Map<string, Item>();
    this.#variable = (name) =>
      getOrCreate(globals, name, () => {
        const element = this.#declarations.findLast(
          (each) => isXsl(each.element, 'variable', 'param') && each.element.attribute('name') === name,
        )?.element;
        if (!element) throw new Error(`The variable $${name} is not declared.`);
        const given = element.local === 'param' ? parameters.find((each) => each.name === name) : undefined;
        return given?.value ?? boundValue(element, this.#frameAt(root));
      });

    const frame = this.#frameAt(root);

    return withinStack(
      'The stylesheet recurses too deeply. Does a template or variable call itself without end?',
      () => {
        this.apply(frame, '', new Map());
        return serialize(frame.out, this.output);
      },
    );
  }

  /** Throws if the stylesheet uses an unsupported feature, even in a template that might never run. */
  checkSupported(): void {
    for (const { element } of this.#declarations) checkInstructions(element, this);
  }

  /** Returns the declarations of a kind that have the given name. By default, it returns those without a name. */
  all(kind: string, name = ''): TreeNode[] {
    return this.#declarations
      .map(({ element }) => element)
      .filter((each) => each.local === kind && (each.attribute('name') ?? '') === name);
  }

  expression(element: TreeNode, text: string): Expression {
    const known = getOrCreate(this.#compiled, element, () => new Map<string, Expression>());
    return getOrCreate(known, text, () => compileXPath(text, element.namespaces, this.#functions));
  }

  matches(element: TreeNode, pattern: string, node: TreeNode): boolean {
    return alternativesOf(pattern).some(({ path }) => this.#matching(element, path, node.root).has(node));
  }

  /** Runs the best template rule for a node, among those whose precedence is less than `below`. */
  apply(frame: Frame, mode: string, given: TemplateParameters, below = Infinity): void {
    const { node, out } = frame;
    const rule = this.#rules.find(
      (each) =>
        each.mode === mode && each.precedence < below && this.#matching(each.element, each.path, node.root).has(node),
    );
    if (rule) runBody(rule.element, { ...frame, rule, variable: this.#variable }, given);
    else if (node.kind === 'text' || node.kind === 'attribute') out.addText(node.value);
    else for (const each of framesOver(node.children, frame)) this.apply(each, mode, new Map());
  }

  call(name: string, frame: Frame, given: TemplateParameters): void {
    const template = this.all('template', name).at(-1);
    if (!template) throw new Error(`The stylesheet has no template named ${name}.`);
    runBody(template, { ...frame, variable: this.#variable }, given);
  }

  #frameAt(node: TreeNode): Frame {
    return {
      node,
      current: node,
      position: 1,
      size: 1,
      variable: this.#variable,
      sheet: this,
      out: new TreeNode('root'),
    };
  }

  #matching(element: TreeNode, path: string, root: TreeNode): Set<TreeNode> {
    const select = this.expression(element, path);
    const byDocument = getOrCreate(this.#matched, select, () => new Map<TreeNode, Set<TreeNode>>());
    return getOrCreate(byDocument, root, () => new Set(nodesOf(select(this.#frameAt(root)))));
  }

  #index(name: string, root: TreeNode): Map<string, TreeNode[]> {
    return getOrCreate(this.#keys, `${name} ${root.order}`, () => {
      const index = new Map<string, TreeNode[]>();
      const keys = this.all('key', name);
      if (!keys.length) throw new Error(`The stylesheet has no key named ${name}.`);
      for (const key of keys)
        for (const { path } of alternativesOf(key.attribute('match') ?? ''))
          for (const node of this.#matching(key, path, root))
            for (const text of textsOf(this.expression(key, key.attribute('use') ?? '')(this.#frameAt(node))))
              getOrCreate(index, text, () => []).push(node);
      return index;
    });
  }

  #load(name: string): TreeNode {
    return name
      ? this.#parse(readLocalFile(readablePath(fileNamed(name, this.source))))
      : this.#declarations[this.#declarations.length - 1].element.root;
  }

  #parse(xml: string | Buffer): TreeNode {
    const [stripped, kept] = ['strip-space', 'preserve-space'].map((kind) =>
      this.all(kind).flatMap((each) =>
        (each.attribute('elements') ?? '')
          .trim()
          .split(/\s+/)
          .map((name) => ({ name, test: nameTest(name, each.namespaces) })),
      ),
    );
    // A name takes priority over `*`.
    const rank = (tests: typeof kept, element: TreeNode): number =>
      Math.max(0, ...tests.filter(({ test }) => test(element)).map(({ name }) => (name === '*' ? 1 : 2)));
    return treeOf(xml, (element) => rank(stripped, element) > rank(kept, element));
  }

  #formatted(value: number, mask: string, name: string): string {
    const symbols = this.all('decimal-format', name).at(-1);
    if (Number.isNaN(value)) return symbols?.attribute('NaN') ?? 'NaN';
    const decimal = symbols?.attribute('decimal-separator') ?? '.';
    const grouping = symbols?.attribute('grouping-separator') ?? ',';
    const plain = mask.replace(/[^]/g, (each) => {
      if (each === decimal) return '.';
      return each === grouping ? ',' : each;
    });
    return formatter(field('number', 'Number', { mask: plain, decimal, grouping }))(value) ?? '';
  }
}
