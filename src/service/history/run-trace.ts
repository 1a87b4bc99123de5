import { createHash } from 'node:crypto';
import { shownValue } from '../../project/secrets.js';
import type { Definition } from '../../project/workspace.js';
import type { Run, RunObserver, StepStatus } from '../../sdk/run.js';
import { shownFile, type Call, type FailedRow, type FileHash, type Progress } from '../../tools/run/statistics.js';
import { attempt } from '../../values/errors.js';
import type { Field } from '../../values/field.js';
import { toJson } from '../../values/json.js';
import type { Value } from '../../values/value.js';

const VALUE_CHARACTERS = 200;

/** Notes what the history keeps besides a run's figures: which files ran, what ran them, and the rows that steps failed on. */
export class RunTrace implements RunObserver {
  readonly #files: FileHash[] = [];
  readonly #hashed = new WeakSet<Uint8Array>();
  readonly #calls = new Map<string, Call>();
  readonly #failedRows = new Map<string, FailedRow>();

  get findings(): Pick<Progress, 'files' | 'calls' | 'failedRows'> {
    return { files: this.#files, calls: [...this.#calls.values()], failedRows: [...this.#failedRows.values()] };
  }

  runStarted({ definition, parent, caller }: Run): void {
    this.#noteVersion(definition);
    if (parent) this.noteCall(parent, caller, definition);
  }

  runFinished(run: Run): void {
    // A run that fails while it is planned never starts.
    this.runStarted(run);
    if (run.kind === 'transformation' && run.failure) this.#noteFailedRow(run.steps, run.failure.step);
  }

  /** `subject` is the name of an entry or of a step copy in the log. */
  noteCall({ definition: parent }: Run, subject: string, child: Definition): void {
    const caller = parent.kind === 'job' ? subject : subject.replace(/\.\d+$/, '');
    const key = `${parent.file}\0${caller}\0${child.file}`;
    if (this.#calls.has(key)) return;
    // The parent of a part on a worker is a placeholder, and its sender has noted the call.
    if (!(parent.kind === 'job' ? parent.entries : parent.steps).some(({ name }) => name === caller)) return;
    this.#calls.set(key, { file: shownFile(parent.file), caller, child: shownFile(child.file) });
  }

  /** It hashes the bytes that were loaded, so a later edit does not count. */
  #noteVersion(definition: Definition): void {
    const { bytes } = definition.xml.source;
    if (this.#hashed.has(bytes)) return;
    this.#hashed.add(bytes);
    const file = shownFile(definition.file);
    const sha256 = hashOf(definition);
    if (!this.#files.some((each) => each.file === file && each.sha256 === sha256)) this.#files.push({ file, sha256 });
  }

  /** Only the latest failure of a step counts, so an earlier one's row does not stay beside its message. */
  #noteFailedRow(steps: readonly StepStatus[], name: string | undefined): void {
    const failed = steps.find((step) => step.name === name && step.counters.errors);
    if (!failed) return;
    const file = shownFile(failed.run.definition.file);
    const key = `${file}\0${failed.name}`;
    this.#failedRows.delete(key);
    if (!failed.failedRow) return;
    const { number, row, layout } = failed.failedRow;
    const fields = layout.fields.map((field, i) => ({
      name: field.name,
      type: field.type,
      value: textOf(field, row[i]),
    }));
    this.#failedRows.set(key, { file, step: failed.name, number, fields });
  }
}

export const hashOf = ({ xml }: Definition): string => createHash('sha256').update(xml.source.bytes).digest('hex');

function textOf({ name, type, lazy }: Field, value: Value | undefined): string | null {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  // The step may have converted the value already, so that it no longer has the field's type.
  const json = attempt(() => toJson(value, lazy ? 'String' : type)) ?? value;
  const text = shownValue(name, typeof json === 'string' ? json : (attempt(() => JSON.stringify(json)) ?? '?'));
  return text.length > VALUE_CHARACTERS ? `${text.slice(0, VALUE_CHARACTERS).toWellFormed()}…` : text;
}
