import { isFatal } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { NAME, unquoted } from '../names.js';

interface Grant {
  isRevoked: boolean;
  /** Whether it includes the privilege that is asked about. */
  hasPrivilege: boolean;
  /** It is undefined for all schemas. In a grant on a whole schema, it is a LIKE pattern. */
  schema: string | undefined;
  table: string | undefined;
  grantee: string;
}

const COLUMNS = /\((?:`[^`]*`|"[^"]*"|[^)`"])*\)/g;
const GRANT = new RegExp(`^(GRANT|REVOKE) (.+?) ON (\\*|${NAME})\\.(\\*|${NAME}) (?:TO|FROM) (\\S+)`, 's');

/** Grants of roles, proxies and routines are left out. */
function grantsIn(line: string, privilege: string): Grant[] {
  const [, verb, privileges, schema, table, grantee] = GRANT.exec(line) ?? [];
  if (!verb) return [];
  const named = (name: string): string | undefined => (name === '*' ? undefined : unquoted(name));
  const ofWholeTables = privileges.replace(COLUMNS, '()').split(', ');
  const hasPrivilege = ofWholeTables.includes(privilege) || ofWholeTables.includes('ALL PRIVILEGES');
  return [{ isRevoked: verb === 'REVOKE', hasPrivilege, schema: named(schema), table: named(table), grantee }];
}

function isLike(name: string, pattern: string): boolean {
  function part(token: string): string {
    if (token === '%') return '.*';
    if (token === '_') return '.';
    return `\\u{${token.replace(/^\\/, '').codePointAt(0)?.toString(16)}}`;
  }
  return new RegExp(`^${pattern.replace(/\\?./gsu, part)}$`, 'su').test(name);
}

/** The grants of the user and of the active roles. */
async function grantsOf(session: Session, privilege: string): Promise<Grant[]> {
  const lines = await queryTexts(session, 'SHOW GRANTS').catch((error: unknown) => {
    if (isFatal(error)) throw error;
    return [];
  });
  return lines.flatMap(([line]) => grantsIn(line, privilege));
}

export async function hasGlobalPrivilege(session: Session, privilege: string): Promise<boolean> {
  const grants = (await grantsOf(session, privilege)).filter(({ hasPrivilege }) => hasPrivilege);
  return grants.some(({ schema }) => !schema) && !grants.some(({ isRevoked }) => isRevoked);
}

/** Whether the user certainly has a privilege on a table. The names must be written as the catalog has them. */
export async function hasPrivilege(
  session: Session,
  privilege: string,
  schema: string,
  table: string,
): Promise<boolean> {
  const grants = await grantsOf(session, privilege);
  const onSchema = grants.filter((grant) => !grant.table && grant.schema && isLike(schema, grant.schema));
  if (onSchema.some(({ isRevoked, hasPrivilege }) => isRevoked && hasPrivilege)) return false;
  // If several of a grantee's patterns match a schema, the server uses only one of them.
  const isCertain = ({ grantee }: Grant): boolean =>
    onSchema.every((other) => other.grantee !== grantee || other.hasPrivilege);
  return (
    onSchema.some(isCertain) ||
    grants.some((grant) => grant.hasPrivilege && (!grant.schema || (grant.schema === schema && grant.table === table)))
  );
}

/** In each series of MariaDB, the first release that shows a table's triggers to all who may write to it. */
const FIRST_TO_SHOW: Record<string, number | undefined> = { '10.11': 16, '11.4': 10, '11.8': 6, '12.2': 2 };

export function showsTriggersToWriters(version: string): boolean {
  const [, major, minor, patch] = (/^(\d+)\.(\d+)\.(\d+).*MariaDB/.exec(version) ?? []).map(Number);
  return major > 12 || (major === 12 && minor > 2) || patch >= (FIRST_TO_SHOW[`${major}.${minor}`] ?? Infinity);
}
