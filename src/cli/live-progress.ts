import { stepLabeller } from '../tools/reports/run-summary.js';
import { count, table } from '../tools/reports/table.js';
import type { Progress } from '../tools/run/run-file.js';
import { rowsOf } from '../tools/run/statistics.js';
import { print } from './print.js';

/** Shows the row count and rate of each active step at the bottom of a terminal, below the log. */
export class LiveProgress {
  #lines = 0;
  #previous = { at: performance.now(), rows: new Map<string, number>() };

  show({ steps }: Progress): void {
    const at = performance.now();
    const label = stepLabeller(steps);
    const rows = new Map(steps.map((step) => [label(step), rowsOf(step)]));
    const seconds = (at - this.#previous.at) / 1000;
    const rate = (name: string, total: number): number => (total - (this.#previous.rows.get(name) ?? 0)) / seconds;
    const cells = [...rows].map(([name, total]) => [
      name,
      `${count(total)} rows`,
      `${count(rate(name, total))} rows/s`,
    ]);
    const lines = table(cells.slice(-Math.max(1, (process.stderr.rows || 24) - 2)), 'lrr');
    this.#previous = { at, rows };
    this.clear();
    // With wrapping off, each line takes one row, so `clear` knows how far up to go.
    print(`\x1b[?7l${lines.map((line) => `${line}\n`).join('')}\x1b[?7h`, process.stderr);
    this.#lines = lines.length;
  }

  clear(): void {
    if (this.#lines) print(`\x1b[${this.#lines}A\x1b[J`, process.stderr);
    this.#lines = 0;
  }
}
