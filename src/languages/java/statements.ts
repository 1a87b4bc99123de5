import { typeNamed, type JavaType } from '../jdk/types.js';
import { BOOLEAN, cast, INT, OBJECT, STRING } from './conversions.js';
import { expression, valueAs } from './expressions.js';
import { memberAccess, resolveCall } from './members.js';
import type { Code, Scope } from './program.js';
import { defaultValue } from './runtime.js';
import type { Node } from './syntax.js';

export function statement(node: Node, scope: Scope): string {
  return compilers[node.kind]?.(node, scope) ?? node.refuse();
}

export const statements = (nodes: Node[], scope: Scope): string =>
  nodes.map((node) => statement(node, scope)).join('\n');

const block = (node: Node, scope: Scope): string => `{\n${statement(node, scope.child())}\n}`;
const condition = (node: Node, scope: Scope): string =>
  valueAs(BOOLEAN, node.find('ParenthesizedExpression') as Node, scope);

/** Returns a declarator's initializer, if it has one. */
export const initializerOf = (declarator: Node): Node | undefined =>
  declarator.find('AssignOp') ? declarator.last : undefined;

function declaration(node: Node, scope: Scope, keyword = 'let'): string {
  const variables = node.all('VariableDeclarator').map((declarator) => {
    const type = scope.program.typeOf(node.declaredType, declarator);
    const value = initializerOf(declarator);
    const text = value ? valueAs(type, value, scope) : JSON.stringify(defaultValue(type));
    return `${scope.declare(declarator.name, type)} = ${text}`;
  });
  return `${keyword} ${variables.join(', ')};`;
}

function call(target: Code, name: string, node: Node, { program }: Scope): Code {
  return memberAccess(
    resolveCall(target.type, name, [], node, program).member,
    { type: target.type, self: target.text },
    [],
    node,
    program,
  );
}

function forLoop(node: Node, outer: Scope): string {
  const scope = outer.child();
  const clauses: string[][] = [[]];
  for (const part of (node.find('ForSpec') as Node).parts) {
    if (part.kind === 'LocalVariableDeclaration') clauses[0].push(declaration(part, scope).slice(0, -1));
    else if (part.kind !== ';')
      clauses[clauses.length - 1].push(
        clauses.length === 2 ? valueAs(BOOLEAN, part, scope) : expression(part, scope).text,
      );
    if (part.kind === ';' || part.kind === 'LocalVariableDeclaration') clauses.push([]);
  }
  return `for (${clauses.map((clause) => clause.join(', ')).join('; ')}) ${block(node.last, scope)}`;
}

function forEach(node: Node, outer: Scope): string {
  const scope = outer.child();
  const { program } = outer;
  const head = node.find('ForSpec') as Node;
  const source = expression(head.last, outer);
  const items = source.type.element
    ? `$.present(${source.text})`
    : `${call(source, 'iterator', node, scope).text}.items`;
  const item = { text: program.newName(), type: source.type.element ?? OBJECT };
  const type = program.typeOf(head.declaredType, head);
  return `for (const ${item.text} of ${items}) { let ${scope.declare(head.name, type)} = ${cast(item, type, node, program)}; ${block(node.last, scope)} }`;
}

function switchStatement(node: Node, outer: Scope): string {
  const scope = outer.child();
  const subject = node.find('ParenthesizedExpression') as Node;
  const type = expression(subject, scope).type === STRING ? STRING : INT;
  const body = node.last.parts.map((part) => {
    if (part.kind === 'SwitchLabel')
      return part.find('default') ? 'default:' : `case ${valueAs(type, part.last, scope)}:`;
    // A later case may use a variable whose declaration was skipped, so it must be a `var`.
    return part.kind === 'LocalVariableDeclaration' ? declaration(part, scope, 'var') : statement(part, scope);
  });
  return `switch ($.present(${valueAs(type, subject, scope)})) {\n${body.join('\n')}\n}`;
}

function withResources([resource, ...others]: Node[], body: Node, outer: Scope): string {
  if (!resource) return block(body, outer);
  const scope = outer.child();
  const type = scope.program.typeOf(resource.declaredType);
  const value = valueAs(type, resource.last, scope);
  const text = scope.declare(resource.name, type);
  return `{ const ${text} = ${value}; try ${withResources(others, body, scope)} finally { if (${text}) ${call({ text, type }, 'close', resource, scope).text}; } }`;
}

function tryStatement(node: Node, outer: Scope): string {
  const { program } = outer;
  const thrown = program.newName();
  const exception = program.newName();

  const handlers = node.all('CatchClause').map((clause) => {
    const scope = outer.child();
    const parameter = clause.find('CatchFormalParameter') as Node;
    const types: JavaType[] = (parameter.find('CatchType') as Node).parts.map((part) => program.typeOf(part));
    const name = scope.declare(parameter.name, types.length > 1 ? typeNamed('Exception') : types[0]);
    const test = types.map((type) => `$.isInstance(${exception}, ${program.constant(type)})`).join(' || ');
    return `if (${test}) { let ${name} = ${exception}; ${block(clause.last, scope)} } else `;
  });

  const body = withResources(
    node.find('ResourceSpecification')?.all('Resource') ?? [],
    node.find('Block') as Node,
    outer,
  );

  const last = node.find('FinallyClause')?.last;
  return `try ${body} catch (${thrown}) { const ${exception} = $.caught(${thrown}); ${handlers.join('')}throw ${exception}; }${last ? ` finally ${block(last, outer)}` : ''}`;
}

const labelOf = (node: Node): string => `label_${Buffer.from(node.find('Label')?.text ?? '').toString('hex')}`;
const jump = (node: Node): string => `${node.parts[0].kind} ${node.find('Label') ? labelOf(node) : ''};`;

const compilers: Partial<Record<string, (node: Node, scope: Scope) => string>> = {
  ';': () => ';',
  // Java disables assertions by default.
  AssertStatement: () => ';',
  Block: ({ parts }, scope) => `{\n${statements(parts, scope.child())}\n}`,
  SynchronizedStatement: ({ last }, scope) => block(last, scope),
  LocalVariableDeclaration: (node, scope) => declaration(node, scope),
  ExpressionStatement: ({ parts }, scope) => `${expression(parts[0], scope).text};`,
  IfStatement: (node, scope) =>
    `if (${condition(node, scope)}) ${block(node.parts[2], scope)}${node.find('else') ? ` else ${block(node.last, scope)}` : ''}`,
  WhileStatement: (node, scope) => `while (${condition(node, scope)}) ${block(node.last, scope)}`,
  DoStatement: (node, scope) => `do ${block(node.parts[1], scope)} while (${condition(node, scope)});`,
  ForStatement: forLoop,
  EnhancedForStatement: forEach,
  SwitchStatement: switchStatement,
  TryStatement: tryStatement,
  TryWithResourcesStatement: tryStatement,
  LabeledStatement: (node, scope) => `${labelOf(node)}: ${statement(node.last, scope)}`,
  BreakStatement: jump,
  ContinueStatement: jump,
  ThrowStatement: ({ parts }, scope) => `throw $.present(${valueAs(typeNamed('Throwable'), parts[1], scope)});`,
  ReturnStatement: (node, scope) =>
    node.parts.length > 2 ? `return ${valueAs(scope.result as JavaType, node.parts[1], scope)};` : 'return this;',
};
