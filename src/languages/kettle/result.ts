import { fileUrl } from '../../io/file-system/names.js';
import type { Field } from '../../values/field.js';
import { memoize } from '../../values/memoize.js';
import { List } from '../jdk/collections.js';
import { JavaMap } from '../jdk/maps.js';
import { defineClass } from '../jdk/types.js';
import { packRows, unpackRows, type PackedRows } from '../../io/spill/packed-rows.js';
import { RowMeta, RowMetaAndData } from './rows.js';
import { FileObject } from './file-object.js';
import './vfs.js';

/** The counters of a result, and their names in Kettle's getters and setters. */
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
  /** The rows, and the fields of each. */
  rows: { values: PackedRows; fields: (readonly Field[])[] };
  files: string[];
  logText: string | null;
}

export class JobResult {
  #rows: List | undefined;

  constructor(readonly data: ResultData) {}

  /** The list is built on first use, because most scripts never need it. */
  get rows(): List {
    if (this.#rows) return this.#rows;
    const metas = this.data.rows.fields.map(memoize((fields: readonly Field[]) => new RowMeta(fields)));
    return (this.#rows = new List(
      unpackRows(this.data.rows.values).map((row, i) => new RowMetaAndData(metas[i], metas[i].toJava(row))),
    ));
  }

  set rows(rows: List) {
    this.#rows = rows;
  }

  /** The rows after the script has run, or undefined if it did not use them. */
  get changedRows(): ResultData['rows'] | undefined {
    const rows = this.#rows?.items as RowMetaAndData[] | undefined;
    const fieldsOf = memoize((meta: RowMeta) => meta.fields);
    return (
      rows && {
        values: packRows(rows.map(({ meta, data }) => meta.fromJava(data))),
        fields: rows.map(({ meta }) => fieldsOf(meta)),
      }
    );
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
    'FileObject getFile()': ({ path }) => new FileObject(fileUrl(path)),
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
    'String getLogText()': ({ data }) => data.logText,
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
