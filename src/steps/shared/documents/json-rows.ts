import type { PureStep } from '../../../sdk/index.js';
import { DocumentReader } from '../../../formats/json/document-reader.js';
import { fieldValueReader } from '../../../formats/json/field-value.js';
import { readingPlan } from '../../../formats/json/items.js';
import { Matches } from '../../../formats/json/matches.js';
import { parsePath } from '../../../formats/json/path.js';
import type { Json } from '../../../formats/json/value.js';
import { messageOf } from '../../../values/errors.js';
import type { Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { isYes, platform } from '../../../values/platform.js';
import type { Row, Value } from '../../../values/value.js';
import type { FileText } from '../file-text.js';
import { InvalidBytesError } from '../invalid-bytes.js';
import { documentValues, withFileName, type Document, type DocumentSettings } from './documents.js';

interface JsonSettings extends DocumentSettings {
  fields: { path: string; repeats: boolean }[];
  removesSource: boolean;
  ignoresMissing: boolean;
  leafIsNull: boolean;
  includesNulls: string;
}

type Origin = Pick<Document, 'row' | 'file'>;

/** Turns JSON documents into a step's rows. */
export class JsonRows {
  /** The values of the row before. One that is undefined is not known to this thread. */
  readonly previous: (Value | undefined)[];
  readonly #matches: Matches;
  readonly #reader: DocumentReader;
  readonly #valueReaders: ((value: Json) => Value)[];
  /** The places of the input fields that are passed on. */
  readonly #kept: number[];
  readonly #completeWithoutFile: ReturnType<typeof documentValues>;

  /** `fields` describes those of the settings. */
  constructor(
    private readonly settings: JsonSettings,
    fields: Field[],
    input: Layout,
    private readonly step: PureStep,
  ) {
    const { leafIsNull, isInField, removesSource, sourceField } = settings;
    const paths = settings.fields.map(({ path }) => path);
    const plan = readingPlan(
      paths.map((path) => parsePath(path, leafIsNull)),
      leafIsNull,
    );
    const keepsNullRows = isYes(settings.includesNulls || platform.property('KETTLE_JSON_INPUT_INCLUDE_NULLS'));
    this.#matches = new Matches(plan, { ...settings, paths, keepsNullRows });
    this.#reader = new DocumentReader(plan, this.#matches.add);
    this.#valueReaders = fields.map(fieldValueReader);
    const removed = removesSource ? input.indexOf(sourceField) : -1;
    this.#kept = isInField ? [...input.fields.keys()].filter((index) => index !== removed) : [];
    this.#completeWithoutFile = documentValues(settings, {});
    this.previous = fields.map(() => null);
  }

  /** Puts the rows of a document that a field holds. It returns false once the limit is reached. */
  putText(text: string, origin: Origin): boolean {
    let found: Json[][] = [];
    try {
      this.#matches.reset();
      this.#reader.readWhole(text || '{}');
      found = this.#matches.rest();
    } catch (error) {
      this.#reject(origin, error);
    }
    return this.put(found, origin);
  }

  /** Gives what the paths find in a document that comes in parts, some rows at a time. */
  async *batchesOf(texts: AsyncIterable<string>, origin: Origin, batchRows: number): AsyncGenerator<Json[][]> {
    const matches = this.#matches;
    matches.reset();
    try {
      const parts = this.#reader.readParts(texts);
      // A document that goes down the error hop must give no rows.
      while (!(await parts.next()).done) if (!this.step.hasErrorHop) yield matches.ready();
      const rest = matches.rest();
      for (let at = 0; at < rest.length; at += batchRows) yield rest.slice(at, at + batchRows);
    } catch (error) {
      this.#reject(origin, error);
    }
  }

  /** It returns false once the limit is reached. */
  put(found: Json[][], origin: Origin, source?: FileText): boolean {
    const { step, settings } = this;
    const complete = origin.file ? documentValues(settings, origin) : this.#completeWithoutFile;
    for (const values of found) {
      const row = this.#rowOf(values, origin, source);
      if (!row) continue;
      step.put(complete(row, ++step.counters.input));
      if (step.counters.input === settings.limit) return false;
    }
    return true;
  }

  #rowOf(found: Json[], origin: Origin, source: FileText | undefined): Row | undefined {
    const kept = this.#kept;
    const readers = this.#valueReaders;
    const row = new Array<Value>(kept.length + readers.length);
    for (let i = 0; i < kept.length; i++) row[i] = origin.row[kept[i]];
    try {
      const values = source?.hasInvalid ? found.map((value, i) => source.validValue(value, kept.length + i)) : found;
      for (let i = 0; i < readers.length; i++) row[kept.length + i] = readers[i](values[i]) ?? this.#inPlaceOfNull(i);
    } catch (error) {
      const { input, rejected } = this.step.counters;
      const numbered = new Error(`Row ${input + rejected + 1}: ${messageOf(error)}`);
      this.#reject(origin, error instanceof InvalidBytesError ? error : numbered);
      return undefined;
    }
    for (let i = 0; i < readers.length; i++) this.previous[i] = row[kept.length + i];
    return row;
  }

  #inPlaceOfNull(index: number): Value {
    const value = this.settings.fields[index].repeats ? this.previous[index] : null;
    if (value === undefined) throw new Error('Only the main thread knows the value to repeat.');
    return value;
  }

  #reject({ row, file }: Origin, error: unknown): void {
    const fileError = withFileName(file, error);
    if (!this.step.hasErrorHop) throw fileError;
    this.step.reject(row, {
      description: messageOf(fileError),
      code: 'JsonInput001',
      fields: this.settings.sourceField,
    });
  }
}
