import type { AnyNode, CallExpression, NewExpression, Node } from 'acorn';
import { ancestor } from 'acorn-walk';
import MagicString from 'magic-string';
import { isIndex } from './rhino/key-order.js';
import { flagsArgumentIndexes, rhinoPattern } from './rhino/patterns.js';
import { EACH, HELPERS, marks, type Syntax } from './syntax.js';

export const isFunction = ({ type }: Node): boolean => type.includes('Function');

export function namesIn(pattern: Node): string[] {
  const node = pattern as AnyNode;
  switch (node.type) {
    case 'Identifier':
      return [node.name];
    case 'ArrayPattern':
      return node.elements.flatMap((element) => (element ? namesIn(element) : []));
    case 'ObjectPattern':
      return node.properties.flatMap((property) => namesIn('value' in property ? property.value : property));
    case 'AssignmentPattern':
      return namesIn(node.left);
    default:
      return node.type === 'RestElement' ? namesIn(node.argument) : [];
  }
}

export interface Translation {
  code: string;
  /** The variables that the script declares outside any function. */
  globals: string[];
}

export interface Options {
  /** Generates a function to call for each row. Its variables stay global, so they keep their values between rows. */
  asFunction?: boolean;
  /** Records the order in which numeric keys are added to objects. */
  keepsOrder?: boolean;
  /** Supports comparing and concatenating numbers above 2^53. */
  isExact?: boolean;
}

const comparisons = new Set(['<', '<=', '>', '>=', '==', '!=']);
const isNamed = (node: AnyNode, name: string): boolean => node.type === 'Identifier' && node.name === name;

/** Turns a script into code that behaves as in Rhino. */
export function translate({ source, tree }: Syntax, { asFunction, keepsOrder, isExact }: Options): Translation {
  const code = new MagicString(source);
  const globals: string[] = [];
  const wrap = ({ start, end }: Node, open: string, close: string): unknown =>
    code.prependRight(start, open).appendLeft(end, close);

  /** Replaces the word between two nodes. */
  const replaceBetween = (left: Node, right: Pick<Node, 'start'>, word: string, text: string): void => {
    const gap = source
      .slice(left.end, right.start)
      .replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => ' '.repeat(comment.length));
    const start = left.end + gap.indexOf(word);
    code.update(start, start + word.length, text);
  };

  /** Wraps an argument in a call of a helper. */
  const pass = (argument: Node, helper: string): unknown =>
    argument.type !== 'SpreadElement' && wrap(argument, `${HELPERS}.${helper}((`, '))');

  const usesXml = new RegExp(`\\bXML(List)?\\b|\\${HELPERS}\\.xml|[${Object.values(marks).join('')}]`).test(source);
  const adder = usesXml ? 'xml.add' : isExact && 'plus';

  function noteKey(target: AnyNode): void {
    if (!keepsOrder || target.type !== 'MemberExpression' || !target.computed) return;
    const { object, property, start, end } = target;
    if (property.type === 'Literal' && !isIndex(String(property.value))) return;
    replaceBetween(object, property, '[', ', (');
    code.update(end - 1, end, `))[${HELPERS}.key]`).prependRight(start, `${HELPERS}.holder(`);
  }

  function construct(node: CallExpression | NewExpression): void {
    const { callee, arguments: values } = node;
    if (isNamed(callee, 'RegExp') && values.length) pass(values[0], 'patternFor');
    if (!isNamed(callee, 'Date')) return;
    if (node.type === 'NewExpression' && values.length === 1) pass(values[0], 'timeFor');
    if (node.type === 'CallExpression' && !values.length) wrap(node, 'String(new ', ')');
  }

  function callMethod({ callee, start, arguments: values }: CallExpression): void {
    if (callee.type !== 'MemberExpression' || callee.computed || callee.optional) return;
    const { object, property } = callee;
    const name = source.slice(property.start, property.end);
    const [first] = values;
    if (name === marks.filter) wrap(first, 'function (node) { with (node) return (', '); }');
    if (values.length - 1 === flagsArgumentIndexes.get(name) && callee.start === start) {
      replaceBetween(object, property, '.', ',');
      replaceBetween(property, first, '(', ',');
      code.update(property.start, property.end, `'${name}'`).prependRight(start, `${HELPERS}.withFlags(`);
    } else if (flagsArgumentIndexes.get(name) === 1 && first.type === 'Literal' && /\\[wb]/i.test(String(first.value)))
      pass(first, 'patternFor');
  }

  ancestor(tree, {
    AssignmentExpression({ operator, left, right, end }) {
      noteKey(left);
      if (operator !== '+=' || !(usesXml ? right.type !== 'Literal' : isExact && left.type === 'Identifier')) return;
      replaceBetween(left, right, '+=', `= ${HELPERS}.${adder}(${source.slice(left.start, left.end)},`);
      code.appendLeft(end, ')');
    },
    UpdateExpression: ({ argument }) => noteKey(argument),
    ObjectExpression(node) {
      const keys = node.properties.flatMap((each) => {
        if (each.type !== 'Property' || each.computed) return [];
        return each.key.type === 'Literal' ? String(each.key.value) : source.slice(each.key.start, each.key.end);
      });
      if (keepsOrder && keys.some(isIndex)) wrap(node, `${HELPERS}.reorder(`, `, ${JSON.stringify(keys)})`);
    },
    Literal({ regex, start }) {
      if (!regex || regex.flags.includes('u') || rhinoPattern(regex.pattern) === regex.pattern) return;
      code.update(start + 1, start + 1 + regex.pattern.length, rhinoPattern(regex.pattern));
    },
    VariableDeclaration(node, _, ancestors: AnyNode[]) {
      const isLocal = ancestors.some(isFunction) || (node.kind === 'let' && ancestors.length > 2);
      if (!asFunction || isLocal) return;
      globals.push(...node.declarations.flatMap(({ id }) => namesIn(id)));
      const isLoopVariable = 'right' in (ancestors.at(-2) as AnyNode);
      code.update(node.start, node.start + node.kind.length, isLoopVariable ? '' : '0,');
    },
    CatchClause({ param, body }) {
      // A declaration, unlike an assignment, does not become the script's value.
      if (param?.type === 'Identifier')
        code.appendLeft(body.start + 1, `let ${HELPERS}_ = ${param.name} = ${HELPERS}.caught(${param.name});`);
    },
    ForInStatement(node) {
      const { left, right } = node;
      const isIterator = right.type === 'CallExpression' && isNamed(right.callee, 'Iterator');
      if (!isIterator && !source.slice(node.start, left.start).includes(EACH)) {
        pass(right, 'keysOf');
        return;
      }
      replaceBetween(left, right, 'in', 'of');
      if (isIterator) wrap(right, `${HELPERS}.`, '');
      else pass(right, 'valuesOf');
    },
    UnaryExpression(node) {
      if (!usesXml || node.operator !== 'typeof') return;
      if (node.argument.type === 'Identifier') wrap(node, `${HELPERS}.typeOf(`, `, () => ${node.argument.name})`);
    },
    BinaryExpression(node) {
      const { operator, left, right } = node;
      const call = (helper: string, rest = ''): void => {
        replaceBetween(left, right, operator, ',');
        wrap(node, helper, `${rest})`);
      };
      const hasLiteral = left.type === 'Literal' || right.type === 'Literal';
      const isEquality = operator === '==' || operator === '!=';
      const equal = `${operator === '!=' ? '!' : ''}${HELPERS}.equal(`;
      if (isExact && comparisons.has(operator)) {
        const test = isEquality && !hasLiteral ? `${equal}a, b)` : `a ${operator} b`;
        call(`${HELPERS}.compare(`, `, (a, b) => ${test}, ${isEquality}`);
      } else if (isEquality && !hasLiteral) call(equal);
      else if (operator === '+' && (isExact || (usesXml && !hasLiteral))) call(`${HELPERS}.${adder}(`);
    },
    NewExpression: construct,
    CallExpression(node, _, ancestors: AnyNode[]) {
      construct(node);
      const { callee, arguments: values } = node;
      if (!values.length) return;
      callMethod(node);
      if (!isNamed(callee, 'eval')) return;
      if (ancestors.some(isFunction)) pass(values[0], 'translated');
      else code.update(callee.start, callee.end, `${HELPERS}.evaluate`);
    },
  });

  // Rhino has no strict mode. After a semicolon, 'use strict' has no effect.
  code.prepend(';');
  if (!asFunction) return { code: code.toString(), globals };
  const exported = tree.body.map((node) =>
    node.type === 'FunctionDeclaration' ? `this.${node.id.name} = ${node.id.name}; ` : '',
  );
  return { code: `(function () { ${exported.join('')}${code.toString()}\n})`, globals };
}
