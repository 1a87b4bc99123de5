import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  asOutput,
  choice,
  custom,
  expanded,
  flag,
  formatLogLine,
  group,
  logLevels,
  onlyIf,
  path,
  required,
  type EntryContext,
  type Log,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { resolvePath } from '../../../io/paths.js';
import { textAt } from '../../../document/xml.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

export const logLevelSetting = choice('loglevel', logLevels, { default: 'Basic', otherwise: 'Basic' });

const argumentsSetting: Setting<string[]> = custom(
  'argument0',
  'The arguments, in `argument0`, `argument1` and so on.',
  (node, { variables }) => {
    const values: string[] = [];
    for (let value; (value = textAt(node, `argument${values.length}`));) values.push(variables.expand(value));
    return values;
  },
);

/** The settings of an entry that starts something: its arguments, and a log file with a level of its own. */
export const launchSettings = {
  logFile: onlyIf(
    flag('set_logfile'),
    group('', {
      name: required(asOutput(path('logfile'))),
      extension: asOutput(expanded('logext')),
      addsDate: flag('add_date'),
      addsTime: flag('add_time'),
      appends: flag('set_append_logfile'),
      createsFolder: flag('create_parent_folder'),
      level: logLevelSetting,
    }),
  ),
  arguments: argumentsSetting,
  perRow: flag('exec_per_row', { about: 'Runs once for each result row, until a run fails.' }),
  rowAsArguments: flag('arg_from_previous'),
};

/** Does `work` with the log that the entry's settings ask for. A log file joins the result files. */
export async function withEntryLog<T>(
  { settings: { logFile }, log, addResultFile }: EntryContext<SettingsOf<typeof launchSettings>>,
  work: (log: Log) => Promise<T>,
): Promise<T> {
  if (!logFile) return work(log);
  const stamp = (isOn: boolean, mask: string): string => (isOn ? `_${dateFormatter(mask)(platform.now())}` : '');
  const stamps = stamp(logFile.addsDate, 'yyyyMMdd') + stamp(logFile.addsTime, 'HHmmss');
  const file = resolvePath(`${logFile.name}${stamps}${logFile.extension && `.${logFile.extension}`}`);
  if (logFile.createsFolder) mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, logFile.appends ? 'a' : 'w');
  // A write that fails is reported at the end, since it must not throw into whatever step was logging.
  let fault: Error | undefined;
  try {
    const value = await work(
      log.child(log.subject, logFile.level, (line) => {
        try {
          writeFileSync(descriptor, formatLogLine(line));
        } catch (error) {
          fault ??= new Error(`The log file ${file} could not be written: ${(error as Error).message}`);
        }
      }),
    );
    if (fault) throw fault;
    return value;
  } finally {
    closeSync(descriptor);
    addResultFile(file, 'LOG');
  }
}
