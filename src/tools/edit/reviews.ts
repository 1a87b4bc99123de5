// What `samovar diff` and `samovar ddl` say of a file as the editor has it.
import { existsLocally } from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';
import { ddl } from '../ddl/ddl.js';
import { compareVersions } from '../diff/diff.js';
import { ONLY_FILE, versionOf } from '../diff/versions.js';
import { ddlProblems, ddlScript } from '../reports/ddl-script.js';
import { changeLines } from '../reports/diff-text.js';
import type { EditOptions } from './edited.js';
import type { TableSql } from './protocol.js';

/** The lines of the diff. There are none if the file does the same as before. */
export async function changesSince(
  against: 'saved' | 'HEAD',
  file: string,
  bytes: Buffer,
  options: EditOptions,
): Promise<string[]> {
  if (against === 'saved' && !existsLocally(file)) throw new Error('The file has been deleted from the disk.');
  const old = attempt(() => versionOf(against === 'saved' ? file : `HEAD:${file}`, file));
  if (!old?.size) throw new Error('The file is in no commit of a git repository.');
  return (await compareVersions(old, new Map([[ONLY_FILE, bytes]]), file, options)).flatMap(changeLines);
}

/** Compares the tables that a file writes with those in its databases. */
export async function tableStatements(file: string, options: EditOptions): Promise<TableSql> {
  const report = await ddl(file, { ...options, connect: true });
  return { sql: ddlScript(report), problems: ddlProblems(report), tables: report.tables.length };
}
