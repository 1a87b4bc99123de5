import { UnsupportedError } from '../../values/errors.js';
import { withinStack } from '../../values/nesting.js';
import {
  inOrder,
  isTrue,
  leastArguments,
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

const compared =
  (test: (a: Atom, b: Atom) => boolean) =>
  (a: Item, b: Item): boolean => {
    const atoms = (item: Item, other: Item): Atom[] =>
      !Array.isArray(item) ? [item] : typeof other === 'boolean' ? [isTrue(item)] : item.map(({ text }) => text);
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

/** The operators between `and` and the minus sign, loosest first. */
const LEVELS: Record<string, (a: Item, b: Item) => Item>[] = [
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
  const [uri, local] = [uriOf(name, namespaces), name.slice(name.indexOf(':') + 1)];
  return (node) => name === '*' || (node.uri === uri && (local === '*' || node.local === local));
}

const everywhere: Step = (nodes) => inOrder(nodes.flatMap(axes['descendant-or-self']));

class XPathReader {
  readonly #tokens: string[];

  constructor(
    private readonly text: string,
    private readonly namespaces: Namespaces,
    private readonly functions: Record<string, XPathFunction>,
  ) {
    this.#tokens = text.match(XPATH_TOKEN) ?? [];
  }

  whole(): Expression {
    const expression = this.#or();
    return this.#tokens.length ? this.#fail() : expression;
  }

  #or(): Expression {
    const [left, right] = [this.#and(), this.#take('or') && this.#or()];
    return right ? (context) => isTrue(left(context)) || isTrue(right(context)) : left;
  }

  #and(): Expression {
    const [left, right] = [this.#binary(0), this.#take('and') && this.#and()];
    return right ? (context) => isTrue(left(context)) && isTrue(right(context)) : left;
  }

  #binary(level: number): Expression {
    if (level === LEVELS.length) return this.#unary();
    let result = this.#binary(level + 1);
    while (Object.hasOwn(LEVELS[level], this.#tokens[0])) {
      const [left, apply, right] = [result, LEVELS[level][this.#next()], this.#binary(level + 1)];
      result = (context) => apply(left(context), right(context));
    }
    return result;
  }

  #unary(): Expression {
    const negated = this.#take('-') && this.#unary();
    if (negated) return (context) => -numberOf(negated(context));
    const [left, right] = [this.#path(), this.#take('|') && this.#unary()];
    return right ? (context) => inOrder([...nodesOf(left(context)), ...nodesOf(right(context))]) : left;
  }

  #path(): Expression {
    const [token = '', after] = this.#tokens;
    const isPrimary = /^(["'$(]|\.?\d)/.test(token) || (after === '(' && !NODE_TYPES.includes(token));
    const start: Expression = isPrimary
      ? this.#primary()
      : token.startsWith('/')
        ? ({ node }) => [node.root]
        : ({ node }) => [node];
    const steps = isPrimary ? this.#predicates() : token.startsWith('/') ? [] : [this.#step()];
    if (token === '/' && !/^[\p{L}_@.*]/u.test(after ?? '')) this.#next();
    while (/^\/\/?$/.test(this.#tokens[0])) steps.push(...(this.#next() === '//' ? [everywhere] : []), this.#step());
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
    if (values.length < (leastArguments.get(name) ?? 0))
      throw new Error(`The XPath function ${name}() lacks an argument.`);
    return (context) => this.functions[name](context, ...values.map((value) => value(context)));
  }

  #step(): Step {
    const short = this.#take('..') ? 'parent' : this.#take('.') ? 'self' : undefined;
    const axis =
      short ?? (this.#take('@') ? 'attribute' : this.#tokens[1] === '::' ? this.#tokens.splice(0, 2)[0] : 'child');
    if (!Object.hasOwn(axes, axis)) throw new UnsupportedError(`The XPath axis ${axis}`);
    const [test, predicates] = [
      short ? () => true : this.#nodeTest(axis === 'attribute' ? axis : 'element'),
      this.#predicates(),
    ];
    return (nodes, context) => {
      const found = nodes.flatMap((node) =>
        predicates.reduce((kept, filter) => filter(kept, context), axes[axis](node).filter(test)),
      );
      return found.length > 1 ? inOrder(found) : found;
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

/** XPath 1.0 with variables and more functions, which libxml2's binding does not offer. */
export const compileXPath = (
  text: string,
  namespaces: Namespaces,
  functions: Record<string, XPathFunction>,
): Expression =>
  withinStack('An XPath is nested too deeply.', () => new XPathReader(text, namespaces, functions).whole());

/** The parts of a pattern between its outer bars, each with its default priority. */
export function alternativesOf(pattern: string): { path: string; priority: number }[] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of pattern.match(XPATH_TOKEN) ?? []) {
    depth += Number('(['.includes(token)) - Number(')]'.includes(token));
    if (token === '|' && !depth) parts.push([]);
    else parts[parts.length - 1].push(token);
  }
  return parts.map((tokens) => {
    const text = tokens.join(' ');
    const test = text.replace(/^(@|(child|attribute) ::) /, '');
    const priority = /^\*$|^\S+ \( \)$/.test(test)
      ? -0.5
      : /^\S+:\*$/.test(test)
        ? -0.25
        : /^[^\s/]+$|^processing-instruction \( \S+ \)$/.test(test)
          ? 0
          : 0.5;
    return { path: /^(\/|key \()/.test(text) ? text : `//${text}`, priority };
  });
}
