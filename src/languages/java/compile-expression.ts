import { UnsupportedError } from '../../values/errors.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { waitingJavaNames } from '../host/services.js';
import { allClasses, typeNamed, type JavaType } from '../jdk/types.js';
import { heldTypeOf, javaClassIds, toJava } from '../kettle/values.js';
import { OBJECT } from './conversions.js';
import { valueAs } from './expressions.js';
import { Program, Scope } from './program.js';
import { parseExpression, type Node } from './syntax.js';

export interface CompiledExpression {
  /** Returns a Java object. */
  evaluate: (row: Row) => unknown;
  /** Whether the expression has side effects, so that rows must be evaluated in order. */
  hasEffects: boolean;
}

/** Compiles a Java expression whose variables are the fields of `layout`. */
export function compileExpression(source: string, layout: Layout): CompiledExpression {
  const { imports, node } = parseExpression(source);
  const program = new Program(imports);
  const scope = new Scope(program);
  const mentioned = new Set([...node.walk()].flatMap(({ kind, text }) => (kind === 'Identifier' ? [text] : [])));

  const reads = layout.columns.flatMap((column) => {
    const { name, type } = column.field;
    if (!mentioned.has(name)) return [];
    const variable = scope.declare(name, typeNamed(javaClassIds[type]));
    return [
      `let ${variable} = ${program.constant(toJava)}(${program.constant(column.reader())}(row), ${program.constant(heldTypeOf(column.field))});`,
    ];
  });

  const result = valueAs(OBJECT, node, scope);
  const evaluate = program.link<CompiledExpression['evaluate']>(
    `return (row) => { ${reads.join(' ')} return ${result}; };`,
  )();
  return { evaluate, hasEffects: program.hasEffects };
}

/** An expression runs on the run's own thread, where it cannot wait. */
const WAITING_NAMES = new Set([...waitingJavaNames, 'getConnection', 'exec', 'execute']);

/** Throws for the unsupported classes, methods and syntax that can be found without knowing the input fields. */
export function checkExpression(source: string): void {
  const { imports, node } = parseExpression(source);
  const program = new Program(imports);
  for (const each of node.walk()) {
    if (['LambdaExpression', 'MethodReference'].includes(each.kind)) each.refuse();
    if (/^(MethodName|TypeName)$/.test(each.kind) && WAITING_NAMES.has(each.text))
      throw new UnsupportedError(`${each.text} in a Java expression`, 'Use it in a User defined Java class.');
    if (each.kind === 'ObjectCreationExpression') program.typeOf(each.declaredType);
    const className =
      each.kind === 'FieldAccess' && /^(javax?|org|com|net)(\.[a-z]\w*)+\.[A-Z]\w*$/.test(each.text) ? each.text : '';
    if (className && !program.findType(className)) program.refuseClass(className);
  }
  for (const each of node.walk()) if (each.kind === 'MethodInvocation') possibleTypes(each, program);
}

/**
 * Returns the classes that a subexpression may have, whatever the types of the fields. Throws for a method that none of
 * them has.
 */
function possibleTypes(node: Node, program: Program): JavaType[] {
  const { kind, parts, text } = node;
  const named = (kind === 'Identifier' || kind === 'FieldAccess') && program.findType(text);
  // A field may have the name of a class.
  const ofFields = kind === 'Identifier' ? Object.values(javaClassIds).map(typeNamed) : [];
  if (named || ofFields.length) return [...(named ? [named] : []), ...ofFields];
  if (kind === 'StringLiteral') return [typeNamed('String')];
  if (kind === 'ObjectCreationExpression') return [program.typeOf(node.declaredType)];
  const name = node.find('MethodName')?.text;
  if (!name) return allClasses();
  const count = node.last.parts.length;
  const owners = possibleTypes(parts[0], program);
  const methods = owners
    .flatMap(({ members }) => members.get(name) ?? [])
    .filter(({ parameters, isVariadic }) => isVariadic || parameters.length === count);
  const owner = owners.length === 1 ? owners[0] : program.findType(parts[0].text);
  if (!methods.length) throw new UnsupportedError(`The Java method ${owner ? `${owner.name}.` : ''}${name}`);
  return [...new Set(methods.map(({ type }) => type))];
}
