import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readWhole } from '../../io/file-system/input-file.js';
import { newTemporaryFolder, setLocalMode, writeLocalFile } from '../../io/local-files.js';
import { cleanUpNow } from '../../io/process/clean-up.js';
import { runProgram } from '../../io/process/program.js';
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
  type ResultRow,
  type SettingsOf,
} from '../../sdk/index.js';
import { launchSettings, logFileEffects, withEntryLog } from '../shared/control/launching.js';
import { textsOfRow } from '../shared/result-row.js';

/** Saves a script in `folder`, with this system's line ends, and gives the command that runs it. */
function commandFor(script: Buffer, folder: string): string[] {
  if (process.platform === 'win32') {
    writeLocalFile(join(folder, 'shell.bat'), script);
    return ['cmd.exe', '/C', join(folder, 'shell.bat')];
  }
  const file = join(folder, 'shell');
  const text = script.toString('latin1').replaceAll('\r\n', '\n');
  writeLocalFile(file, Buffer.from(text, 'latin1'));
  setLocalMode(file, 0o700);
  return text.startsWith('#!') ? [file] : ['/bin/sh', file];
}

function environmentOf(variables: Variables): NodeJS.ProcessEnv {
  const ignored = variables.get('SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE')?.split(',') ?? [];
  return { ...process.env, ...Object.fromEntries(variables.entries().filter(([name]) => !ignored.includes(name))) };
}

/** Kettle leaves these quotes in the argument, and scripts are written to expect them. */
const quoted = (text: string): string => (/[ =]/.test(text) && !text.includes("'") ? `'${text}'` : text);

/** The arguments for each run of the script. */
function argumentLists(settings: SettingsOf<typeof launchSettings>, rows: readonly ResultRow[]): string[][] {
  if (settings.perRow) return rows.map((row) => (settings.rowAsArguments ? textsOfRow(row) : settings.arguments));
  return [settings.rowAsArguments ? rows.flatMap(textsOfRow).map(quoted) : settings.arguments];
}

export default defineEntry({
  type: 'SHELL',
  name: 'Shell',
  summary: 'Runs a script, with the variables in its environment. Only its exit status can fail the entry.',
  differences: ['Stopping the job ends the script and every process that it started.'],
  settings: {
    isInline: flag('insertScript', {
      label: 'Insert script',
      about: 'Runs the script that is written in the entry, and not a file.',
    }),
    script: expanded('script', { label: 'Script', language: 'text' }),
    file: usedIf(
      ({ isInline }: { isInline: boolean }) => !isInline,
      required(path('filename', { label: 'Script file name' })),
    ),
    folder: path('work_directory', { label: 'Working directory' }),
    ...launchSettings,
  },
  effects(settings) {
    const script = settings.isInline ? [runsProgram()] : [readsFile(settings.file), runsProgram(settings.file)];
    return [...script, ...logFileEffects(settings)];
  },
  async run(context) {
    const { settings, files, result, variables, signal } = context;
    const { rows } = result;
    if (settings.perRow && !rows.length) return result.ok;
    const script = settings.isInline ? Buffer.from(settings.script) : await readWhole(await files.find(settings.file));
    const cwd = settings.folder.trim() ? files.localPath(settings.folder) : undefined;
    const env = environmentOf(variables);
    const runs = argumentLists(settings, rows);

    const folder = newTemporaryFolder('samovar-shell-', tmpdir());
    try {
      const [command, ...commandArguments] = commandFor(script, folder);
      return await withEntryLog(context, async (log) => {
        for (const args of runs) {
          result.exitStatus = await runProgram(command, [...commandArguments, ...args], {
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
