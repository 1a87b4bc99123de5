import { blockingNames } from '../host/services.js';
import { parseClassBody, type Node } from './syntax.js';
import type { Sources } from './transform-class.js';

const LOOP = /^(For|EnhancedFor|While|Do)Statement$/;

const callsIn = (node: Node): string[] =>
  [...node.walk()].flatMap(({ kind, text }) => (kind === 'MethodName' ? [text] : []));

/**
 * Whether a class may wait or run forever, and so needs a thread of its own. Any other class reads at most one row in
 * each call of `processRow`, so the step can call it whenever a row is ready.
 */
export function mayBlock({ main, others }: Sources): boolean {
  const nodes = [main, ...others.map(([, source]) => source)].map((source) => parseClassBody(source).node);
  const all = nodes.flatMap((node) => [...node.walk()]);
  if (all.some(({ kind, parts, text }) => LOOP.test(kind) || (!parts.length && blockingNames.has(text)))) return true;
  const methods = all.filter(({ kind }) => kind === 'MethodDeclaration');
  const ownMethods = new Set(methods.map(({ name }) => name));
  const calls = nodes.flatMap(callsIn);
  const inProcessRow = methods.filter(({ name }) => name === 'processRow').flatMap(callsIn);
  const countGetRow = (names: string[]): number => names.filter((name) => name === 'getRow').length;

  const mayRecurse = methods.some(
    (method) =>
      method.name !== 'processRow' &&
      callsIn(method).some((name) => ownMethods.has(name) && !/^(init|dispose)$/.test(name)),
  );

  return (
    mayRecurse ||
    calls.some((name) => name === 'getRowFrom' || name === 'processRow') ||
    countGetRow(calls) !== 1 ||
    countGetRow(inProcessRow) !== 1
  );
}
