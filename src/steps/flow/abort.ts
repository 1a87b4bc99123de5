import { choice, defineStep, expanded, flag, integer, Stopped } from '../../sdk/index.js';
import { materialized } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

const describe = (row: Row, layout: Layout): string =>
  layout.columns
    .map((column) => `[${formatter(materialized(column.field))(column.reader()(row)) ?? 'null'}]`)
    .join(', ');

export default defineStep({
  type: 'Abort',
  name: 'Abort',
  kind: 'transform',
  traits: ['ignores batches', 'has independent copies'],
  summary: 'Stops the transformation once more than a given number of rows have reached it.',
  settings: {
    threshold: integer('row_threshold', {
      label: 'Abort threshold',
      about: 'The number of rows that may pass before the step aborts.',
    }),
    message: expanded('message', { label: 'Abort message' }),
    logsRows: flag('always_log_rows', { label: 'Always log rows' }),
    option: choice('abort_option', ['', 'ABORT', 'ABORT_WITH_ERROR', 'SAFE_STOP'], {
      label: 'Options',
      about:
        'ABORT stops the transformation, and ABORT_WITH_ERROR also counts an error. SAFE_STOP stops the input steps, and lets the rows already read finish.',
      suggestions: ['ABORT', 'ABORT_WITH_ERROR', 'SAFE_STOP'],
      choiceLabels: { ABORT: 'Abort', ABORT_WITH_ERROR: 'Abort with an error', SAFE_STOP: 'Stop the input' },
    }),
    withError: flag('abort_with_error', {
      label: 'Abort and log as an error',
      about: 'Older files have this tag. It is read only if `abort_option` is missing.',
      default: true,
      isLegacy: true,
    }),
  },
  // The log shows the whole row.
  flow: () => ({ decides: 'reads', reads: 'all' }),
  keepsLazy: true,
  takesAnyLayout: true,
  create({ settings, step }) {
    const option = settings.option || (settings.withError ? 'ABORT_WITH_ERROR' : 'ABORT');
    let count = 0;
    let hasAborted = false;

    function abortAt(row: Row): void {
      hasAborted = true;
      const message = settings.message || `Aborting after having seen ${count} rows.`;
      step.log.error(`Row nr ${count} causing abort : ${describe(row, step.input.batchLayout)}`);
      step.log.error(message);

      if (option === 'SAFE_STOP') return step.run.stopSources();
      if (option === 'ABORT_WITH_ERROR') {
        step.counters.errors++;
        step.run.failure ??= { step: step.name, message };
      }
      step.counters.read = count;
      step.run.abort();
      throw new Stopped();
    }

    return {
      batch(rows) {
        for (const row of rows) {
          step.put(row);
          if (++count > settings.threshold && !hasAborted) abortAt(row);
          else if (settings.logsRows) step.log.minimal(`Row nr ${count} : ${describe(row, step.input.batchLayout)}`);
        }
      },
    };
  },
});
