import type { LogTable, LogTableKind } from '../../document/log-table.js';
import { findAll, flagAt, textAt } from '../../document/xml.js';
import { field, type Field } from '../../values/field.js';
import type { Value } from '../../values/value.js';

/** Values by the ids of Kettle's log fields. One that is missing is null. */
export type LogRecord = Record<string, Value | undefined>;

export interface LogColumn {
  id: string;
  /** Named as the table's column. */
  field: Field;
}

const COUNTS = 'LINES_READ LINES_WRITTEN LINES_UPDATED LINES_INPUT LINES_OUTPUT LINES_REJECTED ERRORS';
const OF_RUNS = `STATUS ${COUNTS} STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE LOG_FIELD EXECUTING_SERVER? EXECUTING_USER?`;

/** Each kind's field ids in order. A question mark follows those that are off unless the file turns them on. */
const ids: Record<LogTableKind, string> = {
  transformation: `ID_BATCH CHANNEL_ID TRANSNAME ${OF_RUNS} CLIENT?`,
  job: `ID_JOB CHANNEL_ID JOBNAME ${OF_RUNS} START_JOB_ENTRY? CLIENT?`,
  step: `ID_BATCH CHANNEL_ID LOG_DATE TRANSNAME STEPNAME STEP_COPY ${COUNTS} LOG_FIELD?`,
  entry: `ID_BATCH CHANNEL_ID LOG_DATE JOBNAME JOBENTRYNAME ${COUNTS} RESULT NR_RESULT_ROWS NR_RESULT_FILES LOG_FIELD? COPY_NR?`,
  performance: `ID_BATCH SEQ_NR LOGDATE TRANSNAME STEPNAME STEP_COPY ${COUNTS} INPUT_BUFFER_ROWS OUTPUT_BUFFER_ROWS`,
  metrics:
    'ID_BATCH CHANNEL_ID LOG_DATE METRICS_DATE METRICS_CODE METRICS_DESCRIPTION METRICS_SUBJECT METRICS_TYPE METRICS_VALUE',
  channel:
    'ID_BATCH CHANNEL_ID LOG_DATE LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME OBJECT_ID ' +
    'OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID',
};

const entryColumnNames: Record<string, string | undefined> = { JOBNAME: 'TRANSNAME', JOBENTRYNAME: 'STEPNAME' };

function typeOf(id: string): Field['type'] {
  if (id.endsWith('DATE')) return 'Date';
  return /^(ID_|LINES_|NR_|ERRORS|STEP_COPY)|_(NR|ROWS|VALUE)$/.test(id) ? 'Integer' : 'String';
}

/** The columns that a table has turned on. */
export function columnsOf({ kind, xml, isOld }: LogTable): LogColumn[] {
  const all = ids[kind].split(' ').map((word) => {
    const id = word.replace('?', '');
    return { id, name: (kind === 'entry' && entryColumnNames[id]) || id, isOn: id === word };
  });
  const withId = (id: string): (typeof all)[number] | undefined => all.find((each) => each.id === id);
  findAll(xml, 'field').forEach((node, i) => {
    Object.assign(withId(textAt(node, 'id')) ?? all[i] ?? {}, {
      name: textAt(node, 'name'),
      isOn: flagAt(node, 'enabled'),
    });
  });
  if (isOld) {
    const hasLog = flagAt(xml, 'use_logfield') || flagAt(xml, 'USE_LOGFIELD');
    const choices = {
      [all[0].id]: flagAt(xml, 'use_batchid'),
      LOG_FIELD: hasLog,
      CHANNEL_ID: false,
      LINES_REJECTED: false,
    };
    for (const column of all) column.isOn = choices[column.id] ?? column.isOn;
  }
  return all.filter(({ isOn }) => isOn).map(({ id, name }) => ({ id, field: field(name, typeOf(id)) }));
}
