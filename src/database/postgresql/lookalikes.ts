import { findLookalike, type Lookalike, type Lookalikes } from '../lookalike.js';
import { fork } from './fork.js';

const lookalikes: Lookalikes = [
  [/, Redshift \d/, () => import('../redshift/index.js')],
  [/\((Greenplum Database|Cloudberry Database|Apache Cloudberry) /, () => import('../greenplum/index.js')],
  [/\((openGauss|GaussDB|MogDB) /, () => import('../opengauss/index.js')],
  [/^KingbaseES /, () => import('../kingbasees/index.js')],
];

/** PostgreSQL's own text, with what its packagers add to the version. */
const POSTGRESQL =
  /^PostgreSQL \d[\w.]*( \(((Debian|Ubuntu|Homebrew|Postgres\.app)[^)]*|[\da-f]+)\)| - Percona[\w .]*)?( on |, compiled).*\d-bit$/;

/** Takes the result of `version()`, and gives undefined for PostgreSQL itself. */
export async function lookalikeOf(version: string): Promise<Lookalike | undefined> {
  if (POSTGRESQL.test(version)) return undefined;
  return (await findLookalike(lookalikes, version)) ?? { overrides: fork.overrides };
}
