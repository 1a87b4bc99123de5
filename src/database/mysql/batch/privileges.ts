import { isFatal } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { NAME, unquoted } from '../names.js';

interface Grant {
  isRevoked: boolean;
  /** Whether it names the right in question. */
  hasIt: boolean;
  /** Undefined for all. A schema that is granted whole is a LIKE pattern. */
  schema: string | undefined;
  table: string | undefined;
  grantee: string;
}

const COLUMNS = /\((?:`[^`]*`|"[^"]*"|[^)`"])*\)/g;
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON (\\*|${NAME})\\.(\\*|${NAME}) (?:TO|FROM) (\\S+)`, 's');

/** Rights to roles, proxies and routines give none. */
function grantsIn(line: string, right: string): Grant[] {
  const [, verb, rights, schema, table, grantee] = GRANT.exec(line) ?? [];
  if (!verb) return [];
  const named = (name: string): string | undefined => (name === '*' ? undefined : unquoted(name));
  const ofWholeTables = rights.replace(COLUMNS, '()').split(', ');
  const hasIt = ofWholeTables.includes(right) || ofWholeTables.includes('ALL PRIVILEGES');
  return [{ isRevoked: verb === 'REVOKE', hasIt, schema: named(schema), table: named(table), grantee }];
}

function isLike(name: string, pattern: string): boolean {
  const part = (token: string): string =>
    token === '%' ? '.*' : token === '_' ? '.' : `\\u{${token.replace(/^\\/, '').codePointAt(0)?.toString(16)}}`;
  return new RegExp(`^${pattern.replace(/\\?./gsu, part)}$`, 'su').test(name);
}

/** Those of the user and the active roles. */
async function grantsOf(session: Session, right: string): Promise<Grant[]> {
  const lines = await queryTexts(session, 'SHOW GRANTS').catch((error: unknown) => {
    if (isFatal(error)) throw error;
    return [];
  });
  return lines.flatMap(([line]) => grantsIn(line, right));
}

export async function hasRightEverywhere(session: Session, right: string): Promise<boolean> {
  const grants = (await grantsOf(session, right)).filter(({ hasIt }) => hasIt);
  return grants.some(({ schema }) => !schema) && !grants.some(({ isRevoked }) => isRevoked);
}

/** Whether the user surely has a right to a table. Names are the catalog's. */
export async function hasRight(session: Session, right: string, schema: string, table: string): Promise<boolean> {
  const grants = await grantsOf(session, right);
  const onSchema = grants.filter((grant) => !grant.table && grant.schema && isLike(schema, grant.schema));
  if (onSchema.some(({ isRevoked, hasIt }) => isRevoked && hasIt)) return false;
  // Of a grantee's patterns that match a schema, the server heeds only one.
  const isHeeded = ({ grantee }: Grant): boolean => onSchema.every((other) => other.grantee !== grantee || other.hasIt);
  return (
    onSchema.some(isHeeded) ||
    grants.some((grant) => grant.hasIt && (!grant.schema || (grant.schema === schema && grant.table === table)))
  );
}

/** In each series of MariaDB, the first release that shows a table's triggers to all who may write to it. */
const FIRST_OPEN: Record<string, number | undefined> = { '10.11': 16, '11.4': 10, '11.8': 6, '12.2': 2 };

export function showsTriggersToWriters(version: string): boolean {
  const [, major, minor, patch] = (/^(\d+)\.(\d+)\.(\d+).*MariaDB/.exec(version) ?? []).map(Number);
  return major > 12 || (major === 12 && minor > 2) || patch >= (FIRST_OPEN[`${major}.${minor}`] ?? Infinity);
}
