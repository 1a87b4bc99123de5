import type { Operand } from '../../../database/batch/terms.js';
import type { Database } from '../../../database/database.js';
import { requireDialect } from '../../../database/dialects.js';
import { bindingOf, type Binding } from '../../../database/encoding/parameters.js';
import { text, type Processor, type Setting, type Step } from '../../../sdk/index.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { field, type Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import type { Column } from '../../../values/layout.js';
import { isDateType, type Row, type Value } from '../../../values/value.js';
import { tableWork } from '../database/table-work.js';

/** A setting of the text file that Kettle loads from. It is declared only so that it can be injected. */
export const unused = (tag: string, label: string, inject: string): Setting<string> =>
  text(tag, { label, inject, about: 'It has no effect. Values reach the server exactly as they are.' });

export function verifyLoad(
  { connection, mappings }: { connection: ConnectionDefinition; mappings: unknown[] },
  dialect: 'PostgreSQL' | 'MySQL',
): void {
  requireDialect(connection, dialect);
  if (!mappings.length) throw new Error('No field is chosen for loading.');
}

/** Sends a date as text, in the given mask or else in the mask of its field. */
function dateBinding(source: Field, mask: string | undefined): Binding {
  const format = formatter(mask ? field(source.name, source.type, { mask }) : source);
  const toText = (value: Value): string => format(value) ?? '';
  return {
    type: 'text',
    text: toText,
    write: (value, out) => out.text(toText(value)),
    bind: (value) => ({ type: 'text', text: value === null ? null : toText(value) }),
  };
}

/** How a bulk loader sends a field. Unlike Table output, it does not round a Number. */
export function loadedOperand(
  column: string,
  { index, field: source }: Column,
  { dateMask, hasBooleans = true }: { dateMask: string | undefined; hasBooleans?: boolean },
): Operand {
  const binding = isDateType(source.type)
    ? dateBinding(source, dateMask)
    : bindingOf({ ...source, precision: -1 }, { hasBooleans, sendsOffsets: false });
  return { column, facts: undefined, index, field: source, binding };
}

/** Loads rows as they come, in one transaction or in one for every `commitSize` rows. */
export function bulkLoad(
  step: Step,
  database: Database,
  load: (rows: readonly Row[]) => Promise<unknown>,
  commitSize = Infinity,
): Processor {
  return tableWork(step, database, {
    commitSize: Infinity,
    ignoresPace: true,
    async batch(rows, _, report) {
      report.isDue = true;
      for (let at = 0; at < rows.length;) {
        const part = rows.slice(at, at + commitSize - (step.counters.output % commitSize));
        await database.begin();
        await load(part);
        at += part.length;
        step.counters.output += part.length;
        if (step.counters.output % commitSize === 0) {
          await database.commit();
          report.committed();
        }
        for (const row of part) step.put(row);
      }
    },
  });
}
