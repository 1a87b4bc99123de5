import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readWhole } from '../../io/file-system/input-file.js';
import { newTemporaryFolder, setLocalMode, writeLocalFile } from '../../io/local-files.js';
import { cleanUpNow } from '../../io/process/clean-up.js';
import { nativeCharset, runProgram, type Command } from '../../io/process/program.js';
import { scriptCommandLine } from '../../io/process/windows-command.js';
import type { Variables } from '../../project/variables.js';
import {
  defineEntry,
  expanded,
  flag,
  path,
  readsFile,
  required,
  runsProgram,
  usedIf,
  type EntryContext,
  type ResultRow,
  type SettingsOf,
} from '../../sdk/index.js';
import { launchSettings, logFileEffects, withEntryLog } from '../shared/control/launching.js';
import { textsOfRow } from '../shared/result-row.js';

const schema = {
  isInline: flag('insertScript', {
    label: 'Insert script',
    about: 'Runs the script that is written in the entry, and not a file.',
  }),
  script: usedIf(
    ({ isInline }: { isInline: boolean }) => isInline,
    expanded('script', { label: 'Script', language: 'text' }),
  ),
  file: usedIf(
    ({ isInline }: { isInline: boolean }) => !isInline,
    required(path('filename', { label: 'Script file name' })),
  ),
  folder: path('work_directory', { label: 'Working directory' }),
  ...launchSettings,
};

type Context = EntryContext<SettingsOf<typeof schema>>;

/** Makes the command that runs the script with some arguments. */
type CommandMaker = (args: string[]) => Command;

/** As in Kettle, a script file is copied too, which gives it this system's line ends and lets it be executed. */
async function unixScript({ settings, files }: Context, folder: string): Promise<CommandMaker> {
  const script = settings.isInline ? Buffer.from(settings.script) : await readWhole(await files.find(settings.file));
  const file = join(folder, 'shell');
  const text = script.toString('latin1').replaceAll('\r\n', '\n');
  writeLocalFile(file, Buffer.from(text, 'latin1'));
  setLocalMode(file, 0o700);
  const command = text.startsWith('#!') ? [file] : ['/bin/sh', file];
  return (args) => [...command, ...(settings.rowAsArguments && !settings.perRow ? args.map(quoted) : args)];
}

/** As in Kettle, a file is run where it is, so it may be a program, or find its neighbours through `%~dp0`. */
function windowsScript({ settings, files }: Context, folder: string): CommandMaker {
  const file = settings.isInline ? join(folder, 'shell.bat') : files.localPath(settings.file);
  // cmd can miss a label in a file whose lines end in LF.
  if (settings.isInline) writeLocalFile(file, nativeCharset().encode(settings.script.replace(/\r?\n/g, '\r\n')));
  return (args) => scriptCommandLine(file, args, settings.rowAsArguments);
}

function environmentOf(variables: Variables): NodeJS.ProcessEnv {
  const ignored = variables.get('SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE')?.split(',') ?? [];
  return { ...process.env, ...Object.fromEntries(variables.entries().filter(([name]) => !ignored.includes(name))) };
}

/** Kettle leaves these quotes in the argument, and scripts are written to expect them. */
const quoted = (text: string): string => (/[ =]/.test(text) && !text.includes("'") ? `'${text}'` : text);

/** The arguments for each run of the script. */
function argumentLists(
  settings: SettingsOf<typeof launchSettings>,
  rows: readonly ResultRow[],
  listed: string[],
): string[][] {
  if (settings.perRow) return rows.map((row) => (settings.rowAsArguments ? textsOfRow(row) : listed));
  return [settings.rowAsArguments ? rows.flatMap(textsOfRow) : listed];
}

export default defineEntry({
  type: 'SHELL',
  name: 'Shell',
  summary: 'Runs a script, with the variables in its environment. Only its exit status can fail the entry.',
  differences: [
    'Stopping the job ends the script and every process that it started.',
    'On Windows, an argument from a row stays text. Kettle lets cmd run what follows an `&` in it, and gives an empty argument as one quote.',
  ],
  settings: schema,
  effects(settings) {
    const script = settings.isInline ? [runsProgram()] : [readsFile(settings.file), runsProgram(settings.file)];
    return [...script, ...logFileEffects(settings)];
  },
  async run(context) {
    const { settings, files, result, variables, signal } = context;
    const { rows } = result;
    result.entryNumber = result.depth;
    if (settings.perRow && !rows.length) return result.ok;
    const cwd = settings.folder.trim() ? files.localPath(settings.folder) : undefined;
    const env = environmentOf(variables);
    const listed = settings.arguments.map((each) => variables.expand(each));
    const runs = argumentLists(settings, rows, listed);

    const folder = newTemporaryFolder('samovar-shell-', tmpdir());
    try {
      const commandFor = await (process.platform === 'win32' ? windowsScript : unixScript)(context, folder);
      return await withEntryLog(context, async (log) => {
        for (const args of runs) {
          result.exitStatus = await runProgram(commandFor(args), {
            cwd,
            env,
            signal,
            onOutput: (line) => log.basic(`(stdout) ${line}`),
            onError: (line) => log.error(`(stderr) ${line}`),
          });
          if (result.exitStatus) throw new Error(`The script ended with status ${result.exitStatus}.`);
        }
        return true;
      });
    } finally {
      cleanUpNow(folder);
    }
  },
});
