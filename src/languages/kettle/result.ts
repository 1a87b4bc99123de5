import { fileUrl } from '../../files/paths.js';
import type { Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { JavaMap, List } from '../jdk/collections.js';
import { File } from '../jdk/files.js';
import { defineClass } from '../jdk/types.js';
import { remembered } from '../remember.js';
import { DescribedRow, RowMeta } from './rows.js';
import { revived } from './values.js';

/** The counts of a result, and the names in Kettle's getters and setters for them. */
const countNames = {
  errors: 'NrErrors',
  input: 'NrLinesInput',
  output: 'NrLinesOutput',
  read: 'NrLinesRead',
  written: 'NrLinesWritten',
  updated: 'NrLinesUpdated',
  rejected: 'NrLinesRejected',
  deleted: 'NrLinesDeleted',
  filesRetrieved: 'NrFilesRetrieved',
  exitStatus: 'ExitStatus',
};
type Count = keyof typeof countNames;

/** A job entry's result as plain data. */
export interface ResultData {
  ok: boolean;
  entryNumber: number;
  counts: Record<Count, number>;
  rows: { fields: readonly Field[]; row: Row }[];
  files: string[];
}

export class JobResult {
  #rows: List | undefined;

  constructor(readonly data: ResultData) {}

  /** Made when first asked for, since most scripts never look. */
  get rows(): List {
    const metaOf = remembered((fields: readonly Field[]) => new RowMeta(fields));
    const described = ({ fields, row }: ResultData['rows'][number]): DescribedRow =>
      new DescribedRow(metaOf(fields), metaOf(fields).toJava(revived([row.slice()], fields)[0]));
    return (this.#rows ??= new List(this.data.rows.map(described)));
  }

  set rows(rows: List) {
    this.#rows = rows;
  }

  /** The rows as the script left them, if it looked at them. */
  get changedRows(): ResultData['rows'] | undefined {
    const fieldsOf = remembered((meta: RowMeta) => meta.fields);
    return (this.#rows?.items as DescribedRow[] | undefined)?.map(({ meta, data }) => ({
      fields: fieldsOf(meta),
      row: meta.fromJava(data),
    }));
  }
}

class ResultFile {
  constructor(readonly path: string) {}
}

declare module '../jdk/signatures.js' {
  interface Held {
    Result: JobResult;
    ResultFile: ResultFile;
  }
}

function filesByName({ data }: JobResult): JavaMap {
  const files = new JavaMap();
  for (const path of data.files) files.put(fileUrl(path), new ResultFile(path));
  return files;
}

defineClass(
  'ResultFile',
  'org.pentaho.di.core.ResultFile',
  { heldBy: ResultFile },
  {
    'File getFile()': ({ path }) => new File(fileUrl(path)),
  },
);

defineClass(
  'Result',
  'org.pentaho.di.core.Result',
  { heldBy: JobResult },
  {
    'boolean getResult()': ({ data }) => data.ok,
    'void setResult(boolean)': ({ data }, ok) => (data.ok = ok),
    'long getEntryNr()': ({ data }) => data.entryNumber,
    'List getRows()': (self) => self.rows,
    'void setRows(List?)': (self, rows) => (self.rows = rows ?? new List()),
    'Map getResultFiles()': filesByName,
    'List getResultFilesList()': ({ data }) => new List(data.files.map((path) => new ResultFile(path))),
    ...(Object.fromEntries(
      (Object.keys(countNames) as Count[]).flatMap((name): [string, unknown][] => [
        [`long get${countNames[name]}()`, ({ data }: JobResult) => data.counts[name]],
        [`void set${countNames[name]}(long)`, ({ data }: JobResult, count: number) => (data.counts[name] = count)],
      ]),
    ) as object),
  },
);
