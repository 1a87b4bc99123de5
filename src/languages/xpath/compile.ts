import { UnsupportedError } from '../../values/errors.js';
import { withinStack } from '../../values/nesting.js';
import {
  inDocumentOrder,
  isTrue,
  minArguments,
  nodesOf,
  numberOf,
  type Context,
  type Item,
  type XPathFunction,
} from './functions.js';
import { axes, uriOf, type Namespaces, type TreeNode } from './tree.js';

export type Expression = (context: Context) => Item;
type Step = (nodes: TreeNode[], context: Context) => TreeNode[];
type Atom = Exclude<Item, TreeNode[]>;

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_.\u00b7-]*`;
export const XPATH_TOKEN = new RegExp(
  String.raw`"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|\.\.|//|::|[!<>]=|\$?${NAME}(?::(?:${NAME}|\*))?|\S`,
  'gu',
);
const NODE_TYPES = ['node', 'text', 'comment', 'processing-instruction'];

/** Returns the single values that `item` contributes to a comparison with `other`. */
function atoms(item: Item, other: Item): Atom[] {
  if (!Array.isArray(item)) return [item];
  return typeof other === 'boolean' ? [isTrue(item)] : item.map(({ text }) => text);
}

const compared =
  (test: (a: Atom, b: Atom) => boolean) =>
  (a: Item, b: Item): boolean => {
    const right = atoms(b, a);
    return atoms(a, b).some((left) => right.some((each) => test(left, each)));
  };
function equal(a: Atom, b: Atom): boolean {
  if (typeof a === 'boolean' || typeof b === 'boolean') return isTrue(a) === isTrue(b);
  return typeof a === typeof b ? a === b : numberOf(a) === numberOf(b);
}
const numeric =
  <T>(work: (a: number, b: number) => T) =>
  (a: Item, b: Item): T =>
    work(numberOf(a), numberOf(b));

/** The binary operators that bind tighter than `and`, from the lowest precedence to the highest. */
const PRECEDENCE_LEVELS: Record<string, (a: Item, b: Item) => Item>[] = [
  { '=': compared(equal), '!=': compared((a, b) => !equal(a, b)) },
  {
    '<': compared(numeric((a, b) => a < b)),
    '<=': compared(numeric((a, b) => a <= b)),
    '>': compared(numeric((a, b) => a > b)),
    '>=': compared(numeric((a, b) => a >= b)),
  },
  { '+': numeric((a, b) => a + b), '-': numeric((a, b) => a - b) },
  { '*': numeric((a, b) => a * b), div: numeric((a, b) => a / b), mod: numeric((a, b) => a % b) },
];

export function nameTest(name: string, namespaces: Namespaces): (node: TreeNode) => boolean {
  const uri = uriOf(name, namespaces);
  const local = name.slice(name.indexOf(':') + 1);
  return (node) => name === '*' || (node.uri === uri && (local === '*' || node.local === local));
}

const descendantsOrSelf: Step = (nodes) => inDocumentOrder(nodes.flatMap(axes['descendant-or-self']));

class XPathParser {
  readonly #tokens: string[];

  constructor(
    private readonly text: string,
    private readonly namespaces: Namespaces,
    private readonly functions: Record<string, XPathFunction>,
  ) {
    this.#tokens = text.match(XPATH_TOKEN) ?? [];
  }

  parse(): Expression {
    const expression = this.#or();
    return this.#tokens.length ? this.#fail() : expression;
  }

  #or(): Expression {
    const left = this.#and();
    const right = this.#take('or') && this.#or();
    return right ? (context) => isTrue(left(context)) || isTrue(right(context)) : left;
  }

  #and(): Expression {
    const left = this.#binary(0);
    const right = this.#take('and') && this.#and();
    return right ? (context) => isTrue(left(context)) && isTrue(right(context)) : left;
  }

  #binary(level: number): Expression {
    if (level === PRECEDENCE_LEVELS.length) return this.#unary();
    let result = this.#binary(level + 1);
    while (Object.hasOwn(PRECEDENCE_LEVELS[level], this.#tokens[0])) {
      const left = result;
      const apply = PRECEDENCE_LEVELS[level][this.#next()];
      const right = this.#binary(level + 1);
      result = (context) => apply(left(context), right(context));
    }
    return result;
  }

  #unary(): Expression {
    const negated = this.#take('-') && this.#unary();
    if (negated) return (context) => -numberOf(negated(context));
    const left = this.#path();
    const right = this.#take('|') && this.#unary();
    return right ? (context) => inDocumentOrder([...nodesOf(left(context)), ...nodesOf(right(context))]) : left;
  }

  #path(): Expression {
    const [token = '', after] = this.#tokens;
    const isPrimary = /^(["'$(]|\.?\d)/.test(token) || (after === '(' && !NODE_TYPES.includes(token));
    let start: Expression;
    let steps: Step[] = [];
    if (isPrimary) {
      start = this.#primary();
      steps = this.#predicates();
    } else if (token.startsWith('/')) {
      start = ({ node }) => [node.root];
    } else {
      start = ({ node }) => [node];
      steps = [this.#step()];
    }

    if (token === '/' && !/^[\p{L}_@.*]/u.test(after ?? '')) this.#next();
    while (/^\/\/?$/.test(this.#tokens[0]))
      steps.push(...(this.#next() === '//' ? [descendantsOrSelf] : []), this.#step());
    return steps.length
      ? (context) => steps.reduce((nodes, step) => step(nodes, context), nodesOf(start(context)))
      : start;
  }

  #primary(): Expression {
    const token = this.#next();
    if (token.startsWith('$')) return ({ variable }) => variable(token.slice(1));
    if (/^["'.\d]/.test(token)) {
      const constant = /^["']/.test(token) ? token.slice(1, -1) : Number(token);
      return () => constant;
    }
    if (token === '(') return this.#closedBy(')');
    const name = token.replace(/^.*:node-?set$/, 'node-set');
    if (!Object.hasOwn(this.functions, name)) throw new UnsupportedError(`The XPath function ${token}()`);
    const values: Expression[] = [];
    for (this.#next(); !this.#take(')'); this.#take(',')) values.push(this.#or());
    if (values.length < (minArguments.get(name) ?? 0))
      throw new Error(`The XPath function ${name}() lacks an argument.`);
    return (context) => this.functions[name](context, ...values.map((value) => value(context)));
  }

  /** Reads `..` or `.`, and returns its axis. */
  #abbreviatedStep(): string | undefined {
    if (this.#take('..')) return 'parent';
    return this.#take('.') ? 'self' : undefined;
  }

  #axis(): string {
    if (this.#take('@')) return 'attribute';
    return this.#tokens[1] === '::' ? this.#tokens.splice(0, 2)[0] : 'child';
  }

  #step(): Step {
    const abbreviated = this.#abbreviatedStep();
    const axis = abbreviated ?? this.#axis();
    if (!Object.hasOwn(axes, axis)) throw new UnsupportedError(`The XPath axis ${axis}`);
    const principal = axis === 'attribute' ? axis : 'element';
    const test = abbreviated ? () => true : this.#nodeTest(principal);
    const predicates = this.#predicates();
    return (nodes, context) => {
      const found = nodes.flatMap((node) =>
        predicates.reduce((kept, filter) => filter(kept, context), axes[axis](node).filter(test)),
      );
      return found.length > 1 ? inDocumentOrder(found) : found;
    };
  }

  #nodeTest(principal: string): (node: TreeNode) => boolean {
    if (!/^[\p{L}_*]/u.test(this.#tokens[0] ?? '')) this.#fail();
    const token = this.#next();
    if (!this.#take('(')) {
      const isNamed = nameTest(token, this.namespaces);
      return (node) => node.kind === principal && isNamed(node);
    }
    const target = this.#tokens[0] === ')' ? '' : this.#next().slice(1, -1);
    if (!NODE_TYPES.includes(token) || !this.#take(')')) this.#fail();
    return ({ kind, name }) => token === 'node' || (kind === token && (!target || name === target));
  }

  #predicates(): Step[] {
    const filters: Step[] = [];
    while (this.#take('[')) {
      const test = this.#closedBy(']');
      filters.push((nodes, context) =>
        nodes.filter((node, i) => {
          const result = test({ ...context, node, position: i + 1, size: nodes.length });
          return typeof result === 'number' ? result === i + 1 : isTrue(result);
        }),
      );
    }
    return filters;
  }

  #closedBy(bracket: string): Expression {
    const inner = this.#or();
    return this.#take(bracket) ? inner : this.#fail();
  }

  #take(token: string): boolean {
    return this.#tokens[0] === token && Boolean(this.#tokens.shift());
  }

  #next(): string {
    return this.#tokens.shift() ?? this.#fail();
  }

  #fail(): never {
    throw new UnsupportedError(`The path ${this.text}`, 'It is not valid XPath 1.0.');
  }
}

/** Compiles XPath 1.0 with variables and extra functions, which libxml2-wasm does not offer. */
export const compileXPath = (
  text: string,
  namespaces: Namespaces,
  functions: Record<string, XPathFunction>,
): Expression =>
  withinStack('An XPath is nested too deeply.', () => new XPathParser(text, namespaces, functions).parse());
