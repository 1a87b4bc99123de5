// Works out how much of a document a path can see. That decides where the document may be cut without changing results.

/**
 * Elements that must not be cut: those with this local name (or any, for `*`) at this level or deeper. The root is at
 * 1.
 */
export interface Unit {
  level: number;
  name: string;
}

export const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const STEP = `(?:(?:${NAME}:)?${NAME}|\\*)`;
const PLAIN_PATH = new RegExp(`^(?://?${STEP})+$`, 'u');
const PLAIN_VALUE_PATH = new RegExp(`^(?://?${STEP})+(?:/@${STEP})?$`, 'u');

/** How many levels above its node a path may see more than attributes. It is Infinity if that is not certain. */
function levelsUp(path: string): number {
  const bare = path.replace(/"[^"]*"|'[^']*'/g, '""').replace(/(?<![/.])(?:\.\.\/)+@/g, '@');
  const startsAtRoot = /(?<![\p{L}\p{N}_.\]/*])\/|(?:\b(?:and|or|div|mod)|[^/@(:[]\*)\//u;
  return /::|\b(id|evaluate)\s*\(/.test(bare) || startsAtRoot.test(bare) ? Infinity : bare.split('..').length - 1;
}

export const staysInside = (path: string): boolean => levelsUp(path) === 0;

/**
 * The unit some levels above the nodes of a plain path. There is none if that is the root, or if its name is unknown.
 */
function unitAbove(path: string, levels: number): Unit | undefined {
  // An empty step is the gap in `//`.
  const steps = path.split('/').slice(1);
  const at = steps.length - 1 - levels;
  if (at < 1 || steps.slice(at).includes('')) return undefined;
  const level = steps.slice(0, at + 1).filter(Boolean).length;
  return level === 1 && steps[at] === '*' ? undefined : { level, name: steps[at].replace(/^[^@].*:/, '') };
}

/** The unit that holds a node of the loop and all that its fields can see, if that is less than the whole document. */
export const loopUnit = (loopPath: string, fieldPaths: string[]): Unit | undefined =>
  PLAIN_PATH.test(loopPath) ? unitAbove(loopPath, Math.max(0, ...fieldPaths.map(levelsUp))) : undefined;

/** A plain path from the root, whose first node is the same in a document's parts as in the whole. */
interface RootPath {
  path: string;
  unit: Unit;
}

/**
 * Rewrites a field's path to start at the root, if it finds the same from every node of the loop, as `../title` may.
 */
export function fromRoot(loopPath: string, fieldPath: string): RootPath | undefined {
  const toRoot = '../'.repeat(loopPath.split('/').length - 2);
  const climbs = toRoot && PLAIN_PATH.test(loopPath) && !loopPath.includes('//') && fieldPath.startsWith(toRoot);
  const path = climbs ? `/*/${fieldPath.slice(toRoot.length)}` : fieldPath;
  const unit = !staysInside(fieldPath) && PLAIN_VALUE_PATH.test(path) && unitAbove(path, 0);
  return unit ? { path, unit } : undefined;
}

/** A plain path from an ancestor of the loop's nodes that is below the root. */
export interface AncestorPath {
  /** The ancestor's level in the document, and how far it is above a node of the loop. */
  level: number;
  levelsUp: number;
  /** The path from there. */
  rest: string;
  unit: Unit;
}

/** Takes a field's path apart, if it climbs to such an ancestor and then only goes down, as `../title` may. */
export function fromAncestor(loopPath: string, fieldPath: string): AncestorPath | undefined {
  const [, climb = '', rest = ''] = /^((?:\.\.\/)+)(.*)$/.exec(fieldPath) ?? [];
  const up = climb.length / '../'.length;
  const level = loopPath.split('/').length - 1 - up;
  if (!up || level < 2 || staysInside(fieldPath) || !PLAIN_PATH.test(loopPath) || loopPath.includes('//'))
    return undefined;
  const path = `${'/*'.repeat(level)}/${rest}`;
  const unit = !rest.startsWith('/') && PLAIN_VALUE_PATH.test(path) && unitAbove(path, 0);
  return unit ? { level, levelsUp: up, rest, unit } : undefined;
}
