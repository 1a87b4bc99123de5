import { chmodSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineEntry, expanded, flag, path, required, usedIf } from '../../sdk/index.js';
import { runProgram } from '../../io/program.js';
import { clearAway, newTemporaryFolder } from '../../io/leftovers.js';
import { writeWhole } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import type { Variables } from '../../project/variables.js';
import { textsOfRow } from '../shared/result-row.js';
import { launchSettings, withEntryLog } from '../shared/control/launching.js';

/** Saves a script in `folder`, with this system's line ends, and gives the words that run it. */
function commandFor(script: Buffer, folder: string): string[] {
  if (process.platform === 'win32') {
    writeWhole(join(folder, 'shell.bat'), script);
    return ['cmd.exe', '/C', join(folder, 'shell.bat')];
  }
  const file = join(folder, 'shell');
  const text = script.toString('latin1').replaceAll('\r\n', '\n');
  writeWhole(file, Buffer.from(text, 'latin1'));
  chmodSync(file, 0o700);
  return text.startsWith('#!') ? [file] : ['/bin/sh', file];
}

function environmentOf(variables: Variables): NodeJS.ProcessEnv {
  const ignored = variables.get('SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE')?.split(',') ?? [];
  return { ...process.env, ...Object.fromEntries(variables.entries().filter(([name]) => !ignored.includes(name))) };
}

/** Kettle leaves these quotes in the argument, and scripts are written to expect them. */
const quoted = (text: string): string => (/[ =]/.test(text) && !text.includes("'") ? `'${text}'` : text);

export default defineEntry({
  type: 'SHELL',
  reaches: () => ['programs'],
  summary: 'Runs a script, with the variables in its environment. Only its exit status can fail the entry.',
  differences: ['Stopping the job ends the script and every process that it started.'],
  settings: {
    isInline: flag('insertScript'),
    script: expanded('script'),
    file: usedIf(({ isInline }: { isInline: boolean }) => !isInline, required(path('filename'))),
    folder: path('work_directory'),
    ...launchSettings,
  },
  async run(context) {
    const { settings, result, variables, signal } = context;
    const { rows } = result;
    if (settings.perRow && !rows.length) return result.ok;
    const argumentLists = settings.perRow
      ? rows.map((row) => (settings.rowAsArguments ? textsOfRow(row) : settings.arguments))
      : [settings.rowAsArguments ? rows.flatMap(textsOfRow).map(quoted) : settings.arguments];
    const script = settings.isInline ? Buffer.from(settings.script) : readFileSync(resolvePath(settings.file));
    const place = {
      cwd: settings.folder.trim() ? resolvePath(settings.folder) : undefined,
      env: environmentOf(variables),
    };
    const folder = newTemporaryFolder('samovar-shell-', tmpdir());
    try {
      const [command, ...words] = commandFor(script, folder);
      return await withEntryLog(context, async (log) => {
        for (const args of argumentLists) {
          result.exitStatus = await runProgram(command, [...words, ...args], {
            ...place,
            signal,
            onOutput: (line) => log.basic(`(stdout) ${line}`),
            onError: (line) => log.error(`(stderr) ${line}`),
          });
          if (result.exitStatus) throw new Error(`The script ended with status ${result.exitStatus}.`);
        }
        return true;
      });
    } finally {
      clearAway(folder);
    }
  },
});
