import { repeatable } from './project-options.js';

export const historyOption = {
  history: { type: 'string', describe: 'Keep the history in an SQLite file, or at a postgresql:// URL' },
} as const;

export const queueOption = {
  queue: { type: 'string', describe: 'The queue of the workers: a postgresql:// or redis:// URL' },
} as const;

export const alertOptions = {
  notify: { ...repeatable, describe: 'Send alerts to mailto:ADDRESS, or to a webhook: URL or FORMAT:URL' },
  smtp: { type: 'string', describe: 'The mail server: smtp://user:password@host:587' },
  'mail-from': { type: 'string', describe: 'The sender of mail' },
  'public-url': { type: 'string', describe: 'The URL of samovar serve, to which alerts link' },
} as const;

/** The options that make a file run as a task. Each is also a key of samovar.yaml. */
export const supervisionOptions = {
  retries: { type: 'string', describe: 'How many times to run again after a failure' },
  'retry-delay': { type: 'string', defaultDescription: '1m', describe: 'How long to wait before each retry' },
  timeout: { type: 'string', describe: 'Stop an attempt that takes longer, such as 90s, 5m or 2h' },
  lock: { type: 'boolean', describe: 'Do nothing, and exit with 3, if it is running already' },
  'date-param': {
    type: 'string',
    defaultDescription: 'BUSINESS_DATE',
    describe: 'The parameter or variable that gets the business date',
  },
  zone: { type: 'string', describe: 'The time zone of the business date' },
  ...alertOptions,
  'notify-on': { type: 'string', defaultDescription: 'failure', describe: 'failure, success or always' },
  ...historyOption,
  keep: { type: 'string', defaultDescription: '1000', describe: 'How many runs of a task the history keeps' },
  ...queueOption,
  spread: { ...repeatable, describe: 'Spread over the workers: branches, rows or partitions' },
} as const;

export function atLeastOne(option: string, value: number): number {
  if (!Number.isInteger(value) || value < 1) throw new Error(`--${option} takes a whole number from 1.`);
  return value;
}
