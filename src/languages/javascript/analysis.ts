import type { AnyNode, Expression, Identifier, Node } from 'acorn';
import { ancestor, recursive, simple, type WalkerCallback } from 'acorn-walk';
import { Decimal } from '../../values/decimal.js';
import { noteRegex } from '../../values/regex-backtracking.js';
import { waiters } from '../context.js';
import type { Syntax } from './syntax.js';
import { isFunction, namesIn } from './translate.js';

/**
 * What static analysis finds in a script. A name in an inner scope is treated as the outer name, which errs on the safe
 * side.
 */
export interface Facts {
  /** Every variable that the script mentions. */
  names: Set<string>;
  /** The variables that it declares or assigns. */
  written: Set<string>;
  /** The variables that are used where `new String('a')` and `'a'` behave differently. */
  boxed: Set<string>;
  /** Whether it accesses variables by computed names, or runs code from elsewhere. */
  isDynamic: boolean;
  /** Whether it may wait or run forever, and so needs a thread of its own. */
  mayBlock: boolean;
  /** Whether it may list the keys of an object, so that their order matters. */
  listsKeys: boolean;
  /** The digits of its integer constants above 2^53. */
  largeConstants: Set<string>;
}

const loaders = new Set(['eval', 'Function', 'LoadScriptFile', 'LoadScriptFromTab']);
const keyListers = new Set(['keys', 'getOwnPropertyNames', 'stringify', 'toSource']);
const converters = new Set(['String', 'Number', 'parseInt', 'parseFloat', 'isNaN', 'isFinite']);

/** Tests for a built-in function whose result depends only on its arguments, and not on whether they are boxed. */
export type Pure = (name: string) => boolean;

export function factsOf({ tree }: Syntax, isPure: Pure): Facts {
  const facts: Facts = {
    names: new Set(),
    written: new Set(),
    boxed: new Set(),
    isDynamic: false,
    mayBlock: false,
    listsKeys: false,
    largeConstants: new Set(),
  };
  const write = (pattern?: Node | null): void => {
    if (pattern) for (const name of namesIn(pattern)) facts.written.add(name);
  };
  const block = (): void => {
    facts.mayBlock = true;
  };
  const beDynamic = (): void => {
    facts.isDynamic = true;
  };
  simple(tree, {
    VariableDeclarator: ({ id }) => write(id),
    AssignmentExpression: ({ left }) => write(left),
    UpdateExpression: ({ argument }) => write(argument),
    ForInStatement({ left }) {
      facts.listsKeys = true;
      if (left.type !== 'VariableDeclaration') write(left);
    },
    Function: ({ id, params }) => [id, ...params].forEach(write),
    CatchClause: ({ param }) => write(param),
    ForStatement: block,
    ForOfStatement: block,
    WhileStatement: block,
    DoWhileStatement: block,
    MemberExpression({ property }) {
      if (property.type !== 'Identifier') return;
      if (waiters.has(property.name)) block();
      if (keyListers.has(property.name)) facts.listsKeys = true;
    },
    Literal({ regex, value, raw = '' }) {
      if (regex) noteRegex(regex.pattern);
      if (typeof value === 'number' && value > Number.MAX_SAFE_INTEGER)
        facts.largeConstants.add(Decimal.parse(raw)?.stripZeros(0).toString() ?? raw);
    },
    NewExpression({ callee, arguments: [pattern] }) {
      if (callee.type !== 'Identifier' || callee.name !== 'RegExp') return;
      if (pattern?.type === 'Literal') noteRegex(String(pattern.value));
    },
    ThisExpression: beDynamic,
    WithStatement: beDynamic,
  });
  const isConverter = (name: string): boolean => !facts.written.has(name) && (isPure(name) || converters.has(name));
  ancestor(tree, {
    Identifier(node, _, ancestors: AnyNode[]) {
      facts.names.add(node.name);
      if (showsBox(ancestors, isConverter)) facts.boxed.add(node.name);
      if (loaders.has(node.name)) facts.isDynamic = true;
      if (loaders.has(node.name) || node.name === 'uneval') facts.listsKeys = true;
      if (loaders.has(node.name) || waiters.has(node.name)) block();
    },
    // A function that calls another of the script's functions may recurse.
    CallExpression({ callee }, _, ancestors: AnyNode[]) {
      if (callee.type === 'Identifier' && facts.written.has(callee.name) && ancestors.some(isFunction)) block();
    },
  });
  for (const name of facts.written) facts.names.add(name);
  return facts;
}

/** Whether the last node of `ancestors` is used in a way that could tell a boxed value from a primitive. */
function showsBox(ancestors: AnyNode[], isConverter: Pure): boolean {
  const [parent, node] = ancestors.slice(-2);
  switch (parent.type) {
    case 'BinaryExpression': {
      const other = parent.left === node ? parent.right : parent.left;
      if (parent.operator === '==' || parent.operator === '!=') return other.type !== 'Literal';
      return ['===', '!==', 'instanceof', 'in'].includes(parent.operator);
    }
    case 'UnaryExpression':
      return !['-', '+', '~'].includes(parent.operator);
    case 'UpdateExpression':
      return false;
    case 'MemberExpression':
      return ancestors.at(-3)?.type === 'AssignmentExpression' && (ancestors.at(-3) as { left: Node }).left === parent;
    case 'CallExpression':
      return parent.callee.type !== 'Identifier' || !isConverter(parent.callee.name);
    case 'ConditionalExpression':
      return parent.test === node || showsBox(ancestors.slice(0, -1), isConverter);
    default:
      return true;
  }
}

const constants = new Set(['undefined', 'NaN', 'Infinity', 'SKIP_TRANSFORMATION', 'CONTINUE_TRANSFORMATION']);
const pureStandards = new Set([
  ...converters,
  'Math',
  'JSON',
  'Date',
  'RegExp',
  'Array',
  'Boolean',
  'Error',
  'encodeURI',
  'encodeURIComponent',
  'decodeURI',
  'decodeURIComponent',
  'escape',
  'unescape',
]);

const onlySkips = (node: Expression): boolean =>
  node.type === 'ConditionalExpression'
    ? onlySkips(node.consequent) && onlySkips(node.alternate)
    : node.type === 'Identifier' && constants.has(node.name);

/**
 * Whether the script has no side effects and each row's results depend only on that row. This holds if every variable
 * is assigned before it is read, and all of `results` are assigned by the end.
 */
export function keepsNothing(
  { tree }: Syntax,
  facts: Facts,
  isPure: Pure,
  fields: string[],
  results: string[],
): boolean {
  let holds = !facts.isDynamic && !facts.mayBlock;
  const fail = (): void => {
    holds = false;
  };
  type Known = Set<string>;
  type Visit = WalkerCallback<Known>;
  const isBuiltIn = (node: Node, known: Known): node is Identifier => {
    const { type, name } = node as Identifier;
    return (
      type === 'Identifier' && !known.has(name) && !facts.written.has(name) && (isPure(name) || pureStandards.has(name))
    );
  };
  const assign = (target: AnyNode, value: Expression, known: Known, visit: Visit): void => {
    visit(value, known);
    if (target.type !== 'Identifier' || (target.name === 'trans_Status' && !onlySkips(value))) fail();
    else known.add(target.name);
  };
  const branch = (
    node: { test: Node; consequent: Node; alternate?: Node | null },
    known: Known,
    visit: Visit,
  ): void => {
    visit(node.test as AnyNode, known);
    const [yes, no] = [node.consequent, node.alternate].map((each) => maybe([each], known, visit));
    for (const name of yes) if (no.has(name)) known.add(name);
  };
  const maybe = (nodes: (Node | null | undefined)[], known: Known, visit: Visit): Known => {
    const own = new Set(known);
    for (const node of nodes) if (node) visit(node as AnyNode, own);
    return own;
  };
  const call = (
    { callee, arguments: values }: { callee: AnyNode; arguments: AnyNode[] },
    known: Known,
    visit: Visit,
  ): void => {
    const isStatic =
      callee.type === 'MemberExpression' && !callee.computed && (callee.property as Identifier).name !== 'random';
    if (!isBuiltIn(isStatic ? callee.object : callee, known)) visit(callee, known);
    for (const value of values) visit(value, known);
  };

  const known = new Set(fields);
  recursive(tree, known, {
    Identifier: ({ name }, known) => known.has(name) || (constants.has(name) && !facts.written.has(name)) || fail(),
    VariableDeclarator: ({ id, init }, known, visit) => init && assign(id, init, known, visit),
    AssignmentExpression({ operator, left, right }, known, visit) {
      if (operator !== '=') visit(left, known);
      assign(left, right, known, visit);
    },
    UpdateExpression: ({ argument }, known, visit) => assign(argument, argument, known, visit),
    UnaryExpression: ({ operator, argument }, known, visit) =>
      operator === 'delete' ? fail() : visit(argument, known),
    IfStatement: branch,
    ConditionalExpression: branch,
    LogicalExpression({ left, right }, known, visit) {
      visit(left, known);
      maybe([right], known, visit);
    },
    SwitchStatement({ discriminant, cases }, known, visit) {
      visit(discriminant, known);
      for (const { test, consequent } of cases) for (const nodes of [[test], consequent]) maybe(nodes, known, visit);
    },
    TryStatement: ({ block, handler, finalizer }, known, visit) =>
      [block, handler?.body, finalizer].forEach((each) => maybe([each], known, visit)),
    CallExpression: call,
    NewExpression: call,
    ChainExpression: fail,
    Function: fail,
    Class: fail,
    ForInStatement: fail,
    LabeledStatement: fail,
  });
  const wanted = facts.names.has('trans_Status') ? [...results, 'trans_Status'] : results;
  return holds && wanted.every((name) => known.has(name));
}
