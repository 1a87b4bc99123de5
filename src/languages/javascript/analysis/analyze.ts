import type { AnyNode, Node } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import { Decimal } from '../../../values/decimal.js';
import { noteRegex } from '../../../values/regex-backtracking.js';
import { blockingNames } from '../../host/services.js';
import type { Syntax } from '../syntax.js';
import { isFunction, namesIn } from '../translate.js';

/**
 * What static analysis finds in a script. A name in an inner scope is treated as the outer name, which errs on the safe
 * side.
 */
export interface ScriptAnalysis {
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

const codeLoaders = new Set(['eval', 'Function', 'LoadScriptFile', 'LoadScriptFromTab']);
const keyListingMethods = new Set(['keys', 'getOwnPropertyNames', 'stringify', 'toSource']);
export const converters = new Set(['String', 'Number', 'parseInt', 'parseFloat', 'isNaN', 'isFinite']);

/** Tests for a built-in function whose result depends only on its arguments, and not on whether they are boxed. */
export type PurityTest = (name: string) => boolean;

export function analyzeScript({ tree }: Syntax, isPure: PurityTest): ScriptAnalysis {
  const analysis: ScriptAnalysis = {
    names: new Set(),
    written: new Set(),
    boxed: new Set(),
    isDynamic: false,
    mayBlock: false,
    listsKeys: false,
    largeConstants: new Set(),
  };

  const write = (pattern?: Node | null): void => {
    if (pattern) for (const name of namesIn(pattern)) analysis.written.add(name);
  };
  const markBlocking = (): void => {
    analysis.mayBlock = true;
  };
  const markDynamic = (): void => {
    analysis.isDynamic = true;
  };

  simple(tree, {
    VariableDeclarator: ({ id }) => write(id),
    AssignmentExpression: ({ left }) => write(left),
    UpdateExpression: ({ argument }) => write(argument),
    ForInStatement({ left }) {
      analysis.listsKeys = true;
      if (left.type !== 'VariableDeclaration') write(left);
    },
    Function: ({ id, params }) => [id, ...params].forEach(write),
    CatchClause: ({ param }) => write(param),
    ForStatement: markBlocking,
    ForOfStatement: markBlocking,
    WhileStatement: markBlocking,
    DoWhileStatement: markBlocking,
    MemberExpression({ property }) {
      if (property.type !== 'Identifier') return;
      if (blockingNames.has(property.name)) markBlocking();
      if (keyListingMethods.has(property.name)) analysis.listsKeys = true;
    },
    Literal({ regex, value, raw = '' }) {
      if (regex) noteRegex(regex.pattern);
      if (typeof value === 'number' && value > Number.MAX_SAFE_INTEGER)
        analysis.largeConstants.add(Decimal.parse(raw)?.stripZeros(0).toString() ?? raw);
    },
    NewExpression({ callee, arguments: [pattern] }) {
      if (callee.type !== 'Identifier' || callee.name !== 'RegExp') return;
      if (pattern?.type === 'Literal') noteRegex(String(pattern.value));
    },
    ThisExpression: markDynamic,
    WithStatement: markDynamic,
  });

  const isConverter = (name: string): boolean => !analysis.written.has(name) && (isPure(name) || converters.has(name));
  ancestor(tree, {
    Identifier(node, _, ancestors: AnyNode[]) {
      analysis.names.add(node.name);
      if (dependsOnBoxing(ancestors, isConverter)) analysis.boxed.add(node.name);
      if (codeLoaders.has(node.name)) analysis.isDynamic = true;
      if (codeLoaders.has(node.name) || node.name === 'uneval') analysis.listsKeys = true;
      if (codeLoaders.has(node.name) || blockingNames.has(node.name)) markBlocking();
    },
    // A function that calls another of the script's functions may recurse.
    CallExpression({ callee }, _, ancestors: AnyNode[]) {
      if (callee.type === 'Identifier' && analysis.written.has(callee.name) && ancestors.some(isFunction))
        markBlocking();
    },
  });

  for (const name of analysis.written) analysis.names.add(name);
  return analysis;
}

/** Whether the last node of `ancestors` is used in a way that could tell a boxed value from a primitive. */
function dependsOnBoxing(ancestors: AnyNode[], isConverter: PurityTest): boolean {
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
      return parent.test === node || dependsOnBoxing(ancestors.slice(0, -1), isConverter);
    default:
      return true;
  }
}
