// Starts Kettle and samovar in the same way: by pan or kitchen, with only the options and variables that a PDI install knows.
import { createRequire } from 'node:module';
import path from 'node:path';
import { stringify } from 'dot-properties';
import { existsLocally, LocalWriter, writeLocalFile } from '../../io/local-files.js';
import { runProgram, type Command } from '../../io/process/program.js';
import { scriptCommandLine } from '../../io/process/windows-command.js';
import { builtInProperties } from '../../project/environment.js';
import { maskSecrets } from '../../project/secrets.js';
import { platform } from '../../values/platform.js';
import { RunLog } from './run-log.js';

export const engines = ['kettle', 'samovar'] as const;
export type Engine = (typeof engines)[number];

export interface Launch {
  pdiFolder: string;
  kind: 'job' | 'transformation';
  file: string;
  arguments: readonly string[];
  /** What KETTLE_HOME names. */
  home: string;
  workingFolder: string;
  /** They are added to those of the platform. */
  variables: Record<string, string>;
  logFile: string;
  signal: AbortSignal;
}

export interface Outcome {
  exitCode: number;
  seconds: number;
  log: RunLog;
}

const isWindows = process.platform === 'win32';

/** A JVM reads these as it starts, before Kettle has read kettle.properties. */
const START_PROPERTY = /^(user\.(timezone|language|country)|file\.encoding)$/;
/** These would lead a run to the real settings, or send word of it somewhere. */
const WITHHELD =
  /^(KETTLE_(HOME|SHARED_OBJECTS|REPOSITORY|USER|PASSWORD)|SAMOVAR_MAP_PATH|.*OPENLINEAGE.*|SAMOVAR_TEST_.*)$/;
const DEFINITION = /(?<=^|\s)(?=["']?-D)(?:"[^"]*"|'[^']*'|\S)+/g;

/** PDI's own script for a kind of file. */
export function scriptIn(pdiFolder: string, kind: Launch['kind']): string {
  const names = isWindows
    ? { job: 'Kitchen.bat', transformation: 'Pan.bat' }
    : { job: 'kitchen.sh', transformation: 'pan.sh' };
  const script = path.resolve(pdiFolder, names[kind]);
  if (!existsLocally(script)) throw new Error(`${pdiFolder} is not a PDI install: it has no ${names[kind]}.`);
  if (existsLocally(path.join(pdiFolder, 'kettle.properties')))
    throw new Error(`Kettle would read the kettle.properties in ${pdiFolder} in place of the trial's. Move it away.`);
  return script;
}

function commandOf(engine: Engine, { pdiFolder, kind, file, arguments: given }: Launch): Command {
  const words = [`/file:${file}`, '/level:Basic', '/norep', ...given];
  const own = createRequire(import.meta.url).resolve(kind === 'job' ? '#kitchen' : '#pan');
  if (engine === 'samovar') return [process.execPath, own, ...words];
  const script = scriptIn(pdiFolder, kind);
  if (!isWindows) return [script, ...words];
  const unsafe = [script, ...words].find((word) => /["%^&|<>]/.test(word));
  if (unsafe) throw new Error(`A batch file cannot be given "${unsafe}".`);
  // Outside quotes, PDI's batch files split an argument at an equals sign, a comma or a semicolon.
  return scriptCommandLine(
    script,
    words.map((word) => `"${word.replace(/\\+$/, '$&$&')}"`),
    false,
  );
}

/** Writes the run's variables to kettle.properties, since a command line would show them. Gives the environment. */
function prepareHome({ home, variables }: Launch): NodeJS.ProcessEnv {
  const builtIn = builtInProperties();
  const all = Object.entries({ ...platform.settings.properties, ...variables });
  const own = all.filter(([name, value]) => value !== builtIn[name] && !WITHHELD.test(name));
  const properties = `${stringify(Object.fromEntries(own), { latin1: true, lineWidth: null })}\n`;
  writeLocalFile(path.join(home, '.kettle', 'kettle.properties'), Buffer.from(properties, 'latin1'), {
    createFolder: true,
  });

  const { PENTAHO_DI_JAVA_OPTIONS = '', OPT = '' } = process.env;
  const definitions = own.filter(([name]) => START_PROPERTY.test(name)).map(([name, value]) => `-D${name}=${value}`);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
    KETTLE_HOME: home,
    KETTLE_JNDI_ROOT: platform.property('KETTLE_JNDI_ROOT'),
    OPT: OPT.replace(DEFINITION, '').trim(),
    PENTAHO_DI_JAVA_OPTIONS: [PENTAHO_DI_JAVA_OPTIONS.replace(DEFINITION, ''), ...definitions].join(' ').trim(),
  };
}

export async function runEngine(engine: Engine, launch: Launch): Promise<Outcome> {
  const command = commandOf(engine, launch);
  const env = prepareHome(launch);
  const log = new RunLog();
  const saved = new LocalWriter(launch.logFile);
  function onLine(line: string): void {
    const masked = maskSecrets(line);
    log.read(masked);
    saved.write(`${masked}\n`);
  }
  const startedAt = performance.now();
  try {
    const options = { cwd: launch.workingFolder, env, signal: launch.signal, onOutput: onLine, onError: onLine };
    const exitCode = await runProgram(command, options);
    return { exitCode, seconds: (performance.now() - startedAt) / 1000, log };
  } finally {
    saved.close();
  }
}
