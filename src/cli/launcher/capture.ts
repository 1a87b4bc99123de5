import type { EntryNode } from '../../document/job.js';
import { writeLocalFile } from '../../io/local-files.js';
import { addCounters, newCounters, type Counters, type Result } from '../../sdk/result.js';
import type { Job, Run, RunObserver, StepStatus } from '../../sdk/run.js';
import { converter } from '../../values/convert.js';
import { materialized } from '../../values/field.js';
import { toJson, type JsonValue } from '../../values/json.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

class Recording {
  fields: { name: string; type: string; length: number; precision: number; mask: string }[] = [];
  readonly rows: JsonValue[][] = [];

  add(rows: Row[], layout: Layout): void {
    if (!this.rows.length) {
      this.fields = layout.fields.map(({ name, type, length, precision, mask }) => ({
        name,
        type,
        length,
        precision,
        mask,
      }));
    }
    const converters = layout.fields.map((field) => field.lazy && converter(field.lazy, materialized(field)));
    const jsonOf = (row: Row, index: number): JsonValue => {
      try {
        return toJson(
          converters[index] ? converters[index](row[index]) : (row[index] ?? null),
          layout.fields[index].type,
        );
      } catch {
        // A lazy value that cannot be converted is not an error until a step needs it.
        return row[index] as string;
      }
    };
    for (const row of rows) this.rows.push(layout.fields.map((_, index) => jsonOf(row, index)));
  }
}

/** For `-capture`: records the rows of the top-level transformation's steps, or the entries that the job ran. */
export class Capture implements RunObserver {
  readonly #steps = new Map<string, { copies: StepStatus[]; put: Recording; rejected: Recording }>();
  readonly #entries: { name: string; ok: boolean }[] = [];

  runStarted(run: Run): void {
    if (run.parent || run.kind === 'job') return;
    for (const step of run.steps) {
      const record = this.#steps.get(step.name) ?? { copies: [], put: new Recording(), rejected: new Recording() };
      this.#steps.set(step.name, record);
      record.copies.push(step);
      step.watch({
        onRows: (rows, layout) => record.put.add(rows, layout),
        onRejected: (row, layout) => record.rejected.add([row], layout),
      });
    }
  }

  entryFinished(job: Job, { name }: EntryNode, { ok }: Result): void {
    if (!job.parent) this.#entries.push({ name, ok });
  }

  write(file: string, run: Run): void {
    const steps = [...this.#steps].map(([name, { copies, put, rejected }]) => {
      const counters = copies.reduce<Counters>((sum, step) => addCounters(sum, step.counters), newCounters());
      return [
        name,
        { fields: put.fields, rows: put.rows, errorFields: rejected.fields, errorRows: rejected.rows, counters },
      ] as const;
    });
    writeLocalFile(
      file,
      JSON.stringify(run.kind === 'job' ? { entries: this.#entries } : { steps: Object.fromEntries(steps) }),
    );
  }
}
