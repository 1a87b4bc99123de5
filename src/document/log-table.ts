import type { VariableSource } from './settings/setting.js';
import { find, flagAt, textAt, type XmlNode } from './xml.js';

/** Each kind's element, and the prefix of the variables that are used for its empty settings. */
const kinds = {
  transformation: ['log/trans-log-table', 'KETTLE_TRANS_LOG'],
  step: ['log/step-log-table', 'KETTLE_STEP_LOG'],
  performance: ['log/perf-log-table', 'KETTLE_TRANS_PERFORMANCE_LOG'],
  metrics: ['log/metrics-log-table', 'KETTLE_METRICS_LOG'],
  job: ['job-log-table', 'KETTLE_JOB_LOG'],
  entry: ['jobentry-log-table', 'KETTLE_JOBENTRY_LOG'],
  channel: ['channel-log-table', 'KETTLE_CHANNEL_LOG'],
} as const;

export type LogTableKind = keyof typeof kinds;

export interface LogTable {
  kind: LogTableKind;
  connection: string;
  schema: string;
  table: string;
  /** The element with its other settings. */
  xml: XmlNode;
  /** Files from 3.x have the one table's settings directly in `<log>`, or in the job's root. */
  isOld: boolean;
}

/** Every log table that a file could have, as written. `info` is a transformation's `<info>` or a job's root. */
export function logTablesOf(root: XmlNode, info: XmlNode): LogTable[] {
  const isJob = root === info;
  const blank = { ...info, text: '', children: [] };
  const oldElements: Partial<Record<LogTableKind, XmlNode>> = { job: root, transformation: find(info, 'log') };
  const read = (kind: LogTableKind): LogTable => {
    const own = find(info, kind === 'channel' && !isJob ? `log/${kinds[kind][0]}` : kinds[kind][0]);
    const old = own ? undefined : oldElements[kind];
    const xml = own ?? old ?? blank;
    const tags = xml === root ? ['logconnection', 'logschema', 'logtable'] : ['connection', 'schema', 'table'];
    const [connection, schema, table] = tags.map((tag) => textAt(xml, tag));
    return { kind, connection, schema, table, xml, isOld: old !== undefined };
  };
  if (isJob) return [read('job'), read('entry'), read('channel')];
  // Kettle writes the performance table only if step performance monitoring is on.
  const performance = flagAt(info, 'capture_step_performance') ? [read('performance')] : [];
  return [read('transformation'), read('step'), read('channel'), read('metrics'), ...performance];
}

/** The tables that are on, with their variables replaced. An unset or empty variable turns a table off. */
export function activeLogTables(tables: readonly LogTable[], variables: VariableSource): LogTable[] {
  const isSet = (name: string): boolean => name !== '' && !/\$\{.+\}|%%.+%%/.test(name);
  return tables.flatMap((written) => {
    const fallback = (suffix: string): string => variables.get(`${kinds[written.kind][1]}_${suffix}`) ?? '';
    const connection = variables.expand(written.connection) || fallback('DB');
    if (!isSet(connection)) return [];
    const table = variables.expand(written.table || fallback('TABLE'));
    const schema = variables.expand(written.schema || fallback('SCHEMA'));
    return isSet(table) ? [{ ...written, connection, schema, table }] : [];
  });
}
