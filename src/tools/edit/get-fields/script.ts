// The variables that a script declares. Their types are told from the code, which is not run.
import type { AnyNode } from 'acorn';
import { recursive } from 'acorn-walk';
import { parseScript } from '../../../languages/javascript/syntax.js';
import { isNumericType, type ValueType } from '../../../values/value.js';
import type { FoundField, SourceRequest } from './source.js';

interface ScriptSettings {
  scripts: { role: number; source: string }[];
}

const typesByCall: [RegExp, ValueType][] = [
  [/^(Math\.\w+|parseFloat|parseInt|Number|str2num|dateDiff|abs|ceil|floor|.*\.(indexOf|length))$/, 'Number'],
  [/^(Date|java\.util\.Date|str2date|dateAdd|truncDate)$/, 'Date'],
  [/^(Boolean|is[A-Z]\w*|.*\.(test|equals|startsWith|endsWith))$/, 'Boolean'],
];

function typeOf(node: AnyNode | null | undefined, source: string, known: Map<string, ValueType>): ValueType {
  const inner = (each: AnyNode): ValueType => typeOf(each, source, known);
  const ofName = ({ start, end }: AnyNode): ValueType =>
    typesByCall.find(([name]) => name.test(source.slice(start, end)))?.[1] ?? 'String';
  switch (node?.type) {
    case 'Literal':
      if (typeof node.value === 'boolean') return 'Boolean';
      return typeof node.value === 'number' ? 'Number' : 'String';
    case 'Identifier':
      return known.get(node.name) ?? 'String';
    case 'UnaryExpression':
      if (node.operator === '!') return 'Boolean';
      return '+-~'.includes(node.operator) ? 'Number' : 'String';
    case 'BinaryExpression':
      if (/^([=!]==?|[<>]=?|in|instanceof)$/.test(node.operator)) return 'Boolean';
      return node.operator !== '+' || [node.left, node.right].map(inner).every(isNumericType) ? 'Number' : 'String';
    case 'LogicalExpression':
      return inner(node.right);
    case 'ConditionalExpression':
      return inner(node.consequent) === inner(node.alternate) ? inner(node.consequent) : 'String';
    case 'CallExpression':
    case 'NewExpression':
      return ofName(node.callee);
    case 'MemberExpression':
      return ofName(node);
    default:
      return 'String';
  }
}

export function scriptVariables({ settings, input }: SourceRequest<ScriptSettings>): FoundField[] {
  const { source, tree } = parseScript(settings.scripts.find(({ role }) => role === 0)?.source ?? '');
  const known = new Map(input?.fields.map(({ name, type }) => [name, type]));
  const found: FoundField[] = [];
  recursive(tree, undefined, {
    // A function's variables and a loop's counter are not results.
    Function: () => undefined,
    ForStatement: ({ body }, state, visit) => visit(body, state),
    ForInStatement: ({ body }, state, visit) => visit(body, state),
    VariableDeclarator({ id, init }) {
      if (id.type !== 'Identifier' || known.has(id.name) || init?.type.includes('Function')) return;
      known.set(id.name, typeOf(init, source, known));
      found.push({ name: id.name, type: known.get(id.name) });
    },
  });
  return found;
}
