// Sends the writes of MongoDB output and MongoDB delete.
import { setTimeout as sleep } from 'node:timers/promises';
import { isTransient, MongoCollection, type Refusal, type Write } from '../../../io/network/mongodb.js';
import type { Step } from '../../../sdk/index.js';
import { messageOf } from '../../../values/errors.js';
import type { Row } from '../../../values/value.js';
import { addressOf, type WriterSettings } from './settings.js';

export interface RowWrite {
  row: Row;
  write: Write;
  /** What is sent in its place after a failure. It is undefined if the write must not be made twice. */
  repeat: Write | undefined;
}

export type WriteMaker = (row: Row) => RowWrite | undefined | Promise<RowWrite | undefined>;

export class MongoWriter {
  readonly collection: MongoCollection;

  constructor(
    private readonly settings: WriterSettings,
    private readonly step: Step,
    private readonly errorCode: string,
  ) {
    this.collection = new MongoCollection(addressOf(settings), step.run.undoing);
    step.onClose(() => this.collection.close());
  }

  /** Sends the writes of a batch of rows, `size` at a time, and passes all the rows on. So does Kettle with a rejected row. */
  async writeRows(rows: Row[], size: number, writeOf: WriteMaker): Promise<void> {
    const { step } = this;
    for (let start = 0; start < rows.length; start += size) {
      const part = rows.slice(start, start + size);
      const writes: RowWrite[] = [];
      for (const [index, row] of part.entries()) {
        step.rowIndex = start + index;
        const made = writeOf(row);
        const write = made instanceof Promise ? await made : made;
        if (write) writes.push(write);
      }
      step.rowIndex = -1;
      await this.send(writes);
      for (const row of part) step.put(row);
    }
  }

  /** Makes writes in order. A refused one is rejected, or fails the step. */
  async send(writes: RowWrite[]): Promise<void> {
    const { step } = this;
    for (let left = writes; left.length;) {
      const refusal = await this.#sendUntilRefused(left);
      if (!refusal) return;
      const { row, write, repeat } = left[refusal.index];
      if (repeat && repeat !== write && this.settings.retries > 0) {
        left = left.slice(refusal.index).map((each) => ({ ...each, write: each.repeat ?? each.write }));
        continue;
      }
      step.setCurrentRow(row);
      if (!step.hasErrorHop) throw new Error(refusal.message);
      step.reject(row.slice(), { description: refusal.message, code: this.errorCode });
      left = left.slice(refusal.index + 1);
    }
  }

  async #sendUntilRefused(writes: RowWrite[]): Promise<Refusal | undefined> {
    const { retries, retryDelay } = this.settings;
    for (let failures = 0; ; failures++) {
      try {
        return await this.collection.write(writes.map(({ write, repeat = write }) => (failures ? repeat : write)));
      } catch (error) {
        if (failures >= retries || !isTransient(error) || writes.some(({ repeat }) => !repeat)) throw error;
        this.step.log.basic(`The write failed, and is tried again in ${retryDelay} s: ${messageOf(error)}`);
        await sleep(retryDelay * 1000, undefined, { signal: this.step.run.undoing });
      }
    }
  }
}
