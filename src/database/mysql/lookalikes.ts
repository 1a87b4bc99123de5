import { findLookalike, type Lookalike, type Lookalikes } from '../lookalike.js';
import { compatible } from './compatible.js';

const lookalikes: Lookalikes = [
  [/\bTiDB\b/, () => import('../tidb/index.js')],
  [/OceanBase/, () => import('../oceanbase/index.js')],
  [/\bDoris version/i, () => import('../doris/index.js')],
  [/\bStarRocks\b/, () => import('../starrocks/index.js')],
];

/** What a server says of itself. `proof` is 'MariaDB' from MariaDB, and the version of InnoDB from any other. */
export type Identity = Record<'version' | 'comment' | 'proof', string>;

const numberOf = (version: string): string | undefined => /^\d+\.\d+\.\d+/.exec(version)?.[0];

/** A server that imitates MySQL has no InnoDB of the version that it claims. */
function isGenuine({ version, comment, proof }: Identity): boolean {
  if (proof) return proof === 'MariaDB' || numberOf(proof) === numberOf(version);
  return /^5\.[56]\./.test(version) && comment.startsWith('MySQL ');
}

/** Gives undefined for MySQL and MariaDB themselves. */
export async function lookalikeOf(identity: Identity): Promise<Lookalike | undefined> {
  const known = await findLookalike(lookalikes, `${identity.version} ${identity.comment}`);
  return known ?? (isGenuine(identity) ? undefined : { overrides: compatible.overrides });
}
