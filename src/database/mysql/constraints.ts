import type { Constraints } from '../dialect.js';
import { queryTexts } from '../raw-query.js';
import type { Session } from '../session.js';
import { describe } from './batch/describe.js';
import { NAME, unquoted } from './names.js';

/** A column's line in SHOW CREATE TABLE: its name, its type, and the rest. */
const COLUMN_LINE = new RegExp(`^  (${NAME}) \\w+(?:\\([\\d,]+\\))?(.*?),?$`, 'gm');

export async function constraintsOf(session: Session, table: string): Promise<Constraints | undefined> {
  const [[, definition]] = await queryTexts(session, `SHOW CREATE TABLE ${table}`);
  if (!definition.startsWith('CREATE TABLE')) return undefined;
  const { columns } = await describe(session, table);
  const indexes = await queryTexts(session, `SHOW INDEX FROM ${table}`);
  // Outside strict mode, a column without a default gets its type's own. An ENUM always does.
  const [[mode]] = await queryTexts(session, 'SELECT @@sql_mode');
  const required = columns.filter(
    ({ isRequired, isCounter, isDerived, typeName }) =>
      mode.includes('STRICT_') && isRequired && !isCounter && !isDerived && !typeName.startsWith('enum'),
  );
  return {
    required: required.map(({ name }) => name),
    indexed: indexes.filter(([, , , position]) => position === '1').map(([, , , , name]) => name),
    rests: new Map([...definition.matchAll(COLUMN_LINE)].map(([, name, rest]) => [unquoted(name).toLowerCase(), rest])),
  };
}
