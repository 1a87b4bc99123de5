import { dirname } from 'node:path';
import {
  asOutput,
  choice,
  custom,
  expanded,
  flag,
  formatLogLine,
  group,
  labelled,
  logLevels,
  numberedTexts,
  onlyIf,
  path,
  required,
  writesFile,
  writesFiles,
  type Effect,
  type EntryContext,
  type Log,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { textAt } from '../../../document/xml.js';
import { LocalWriter } from '../../../io/local-files.js';
import { isRemote } from '../../../io/file-system/remote-names.js';
import { dateFormatter } from '../../../values/date-format.js';
import { messageOf } from '../../../values/errors.js';
import { platform } from '../../../values/platform.js';

export const logLevelSetting = choice('loglevel', logLevels, {
  label: 'Loglevel',
  default: 'Basic',
  otherwise: 'Basic',
});

/** Their variables are replaced where they are used, since in one case Kettle leaves them. */
const argumentsSetting: Setting<string[]> = labelled(
  'Argument',
  custom(
    'argument0',
    'The arguments are in `argument0`, `argument1` and so on.',
    (node) => {
      const values: string[] = [];
      for (;;) {
        const value = textAt(node, `argument${values.length}`);
        if (!value) return values;
        values.push(value);
      }
    },
    numberedTexts('argument'),
  ),
);

const usesLogFile = flag('set_logfile', { label: 'Specify logfile' });

const logFileSettings = {
  name: required(asOutput(path('logfile', { label: 'Name of logfile' }))),
  extension: asOutput(expanded('logext', { label: 'Extension of logfile' })),
  addsDate: flag('add_date', { label: 'Include date in logfile' }),
  addsTime: flag('add_time', { label: 'Include time in logfile' }),
  appends: flag('set_append_logfile', { label: 'Append logfile' }),
  level: logLevelSetting,
};

/** The log file of a transformation or job. That of a shell script cannot have its folder created. */
export const childLogFile = onlyIf(
  usesLogFile,
  group('', { ...logFileSettings, createsFolder: flag('create_parent_folder', { label: 'Create parent folder' }) }),
);

/** The settings of an entry that starts something: its arguments, and a log file with a level of its own. */
export const launchSettings = {
  logFile: onlyIf(usesLogFile, group('', logFileSettings)),
  arguments: argumentsSetting,
  perRow: flag('exec_per_row', {
    label: 'Execute for every input row',
    about: 'Runs once for each result row, until a run fails.',
  }),
  rowAsArguments: flag('arg_from_previous', {
    label: 'Copy previous results to args',
    about: 'The fields of the result rows take the place of the arguments.',
  }),
};

type LaunchSettings = SettingsOf<typeof launchSettings>;

function logFileName({ name, extension, addsDate, addsTime }: NonNullable<LaunchSettings['logFile']>): string {
  const date = addsDate ? `_${dateFormatter('yyyyMMdd')(platform.now())}` : '';
  const time = addsTime ? `_${dateFormatter('HHmmss')(platform.now())}` : '';
  return `${name}${date}${time}${extension && `.${extension}`}`;
}

export function logFileEffects({ logFile }: LaunchSettings): Effect[] {
  if (!logFile) return [];
  const { name, extension, addsDate, addsTime } = logFile;
  return [
    addsDate || addsTime ? writesFiles(`${name}*${extension && `.${extension}`}`) : writesFile(logFileName(logFile)),
  ];
}

/** Does `work` with the log that the entry's settings ask for. A log file is added to the result files. */
export async function withEntryLog<T>(
  { settings: { logFile }, files, log, addResultFile }: EntryContext<LaunchSettings>,
  work: (log: Log) => Promise<T>,
): Promise<T> {
  if (!logFile) return work(log);
  // Each line is written as it is logged, without waiting. So a remote file is sent only at the end.
  const file = files.resolve(logFileName(logFile));
  const local = isRemote(file) ? files.localPath(`ram:${crypto.randomUUID()}`) : file;
  if ('createsFolder' in logFile && logFile.createsFolder) await files.makeFolder(dirname(file));
  const writer = new LocalWriter(local, { append: logFile.appends });

  // A failed write is reported at the end, since it must not throw into whatever step was logging.
  let writeError: Error | undefined;
  const fileLog = log.child(log.subject, logFile.level, (line) => {
    try {
      writer.write(formatLogLine(line));
    } catch (error) {
      writeError ??= new Error(`The log file ${file} could not be written: ${messageOf(error)}`);
    }
  });
  try {
    const value = await work(fileLog);
    if (writeError) throw writeError;
    return value;
  } finally {
    writer.close();
    if (local !== file)
      await files.copy(await files.stat(local), file, { append: logFile.appends }).finally(() => files.remove(local));
    addResultFile(file, 'LOG');
  }
}
