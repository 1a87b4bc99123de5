import type { Log } from '../sdk/log.js';
import type { RowWatcher } from '../sdk/run.js';
import { toJson } from '../values/json.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';

/** Text that is yet to be converted shows as it was read. */
const describe = (row: Row, { fields }: Layout): string =>
  fields
    .map(({ name, type, lazy }, i) => `${name}=${JSON.stringify(toJson(row[i] ?? null, lazy ? 'String' : type))}`)
    .join(', ');

/** Logs each row that a step puts out or rejects, at the level Rowlevel. */
export const rowLogger = (log: Log): RowWatcher => ({
  onRows: (rows, layout) => rows.forEach((row) => log.write('Rowlevel', `Row: ${describe(row, layout)}`)),
  onRejected: (row, layout) => log.write('Rowlevel', `Rejected row: ${describe(row, layout)}`),
});
