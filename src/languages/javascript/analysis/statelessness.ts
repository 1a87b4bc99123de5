import type { AnyNode, Expression, Identifier, Node } from 'acorn';
import { recursive, type WalkerCallback } from 'acorn-walk';
import type { Syntax } from '../syntax.js';
import { converters, type PurityTest, type ScriptAnalysis } from './analyze.js';

const constants = new Set(['undefined', 'NaN', 'Infinity', 'SKIP_TRANSFORMATION', 'CONTINUE_TRANSFORMATION']);
const pureGlobals = new Set([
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
export function isStatelessScript(
  { tree }: Syntax,
  analysis: ScriptAnalysis,
  isPure: PurityTest,
  fields: string[],
  results: string[],
): boolean {
  let isStateless = !analysis.isDynamic && !analysis.mayBlock;
  const fail = (): void => {
    isStateless = false;
  };
  type Known = Set<string>;
  type Visit = WalkerCallback<Known>;

  const isBuiltIn = (node: Node, known: Known): node is Identifier => {
    const { type, name } = node as Identifier;
    return (
      type === 'Identifier' &&
      !known.has(name) &&
      !analysis.written.has(name) &&
      (isPure(name) || pureGlobals.has(name))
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
    const [yes, no] = [node.consequent, node.alternate].map((each) => visitOptional([each], known, visit));
    for (const name of yes) if (no.has(name)) known.add(name);
  };

  const visitOptional = (nodes: (Node | null | undefined)[], known: Known, visit: Visit): Known => {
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
    Identifier: ({ name }, known) => known.has(name) || (constants.has(name) && !analysis.written.has(name)) || fail(),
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
      visitOptional([right], known, visit);
    },
    SwitchStatement({ discriminant, cases }, known, visit) {
      visit(discriminant, known);
      for (const { test, consequent } of cases)
        for (const nodes of [[test], consequent]) visitOptional(nodes, known, visit);
    },
    TryStatement: ({ block, handler, finalizer }, known, visit) =>
      [block, handler?.body, finalizer].forEach((each) => visitOptional([each], known, visit)),
    CallExpression: call,
    NewExpression: call,
    ChainExpression: fail,
    Function: fail,
    Class: fail,
    ForInStatement: fail,
    LabeledStatement: fail,
  });

  const wanted = analysis.names.has('trans_Status') ? [...results, 'trans_Status'] : results;
  return isStateless && wanted.every((name) => known.has(name));
}
