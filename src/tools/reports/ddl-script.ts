import type { DdlReport, TableDdl } from '../ddl/ddl.js';
import { printable } from './table.js';

/** A name from a file must not be able to end its comment. */
const comment = (text: string): string => `-- ${printable(text)}\n`;

const titleOf = ({ connection, schema, table }: TableDdl): string =>
  `${[schema, table || 'A table'].filter(Boolean).join('.')} on the connection "${connection}"`;

export function ddlScript({ tables }: DdlReport): string {
  const parts = tables
    .filter(({ statements }) => statements.length)
    .map((table) => {
      const steps = table.steps.map(({ file, step }) => comment(`  for "${step}" in ${file}`));
      return [comment(titleOf(table)), ...steps, ...table.statements.map((sql) => `${sql};\n`)].join('');
    });
  return parts.join('\n');
}

export const ddlProblems = ({ tables, problems }: DdlReport): string[] =>
  [...problems, ...tables.flatMap((table) => table.problems.map((problem) => `${titleOf(table)}: ${problem}`))].map(
    printable,
  );
