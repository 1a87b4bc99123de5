import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { logLevels, type Log, type Permission, type Run } from '../../../sdk/index.js';
import { resolvePath } from '../../../io/paths.js';
import type { ContextData, Level, RunServices } from '../../../languages/context.js';
import { CatchableError, catchably } from '../../../languages/thread/protocol.js';
import { messageOf, UnsupportedError } from '../../../values/errors.js';
import { keepSecretsIn } from '../../../project/secrets.js';
import type { Variables } from '../../../project/variables.js';
import { charsetNamed } from '../../../values/charset.js';
import { platform } from '../../../values/platform.js';
import { databaseServices } from './database-services.js';

/** The step or job entry that holds users' code. */
export interface Owner {
  name: string;
  variables: Variables;
  log: Log;
  run: Run;
}

export const contextData = ({ name, variables, log }: Owner): ContextData => ({
  name,
  variables: variables.entries(),
  levels: logLevels.filter((level): level is Level => log.shows(level)),
});

const reachingCalls: [Permission, RegExp][] = [
  ['network', /\b(findSlaveServer|sendMail|resolveIP)\b/],
  ['programs', /\bexecProcess\b/],
];

export const reachOfCode = (sources: string[]): Permission[] =>
  reachingCalls.filter(([, call]) => sources.some((source) => call.test(source))).map(([reach]) => reach);

async function execute([program, ...values]: string[], signal: AbortSignal): Promise<string> {
  const { startProgram } = await import('../../../io/program.js');
  const { output, errors, ended } = await startProgram(program, values, { signal });
  const chunks: Buffer[] = [];
  output.on('data', (chunk: Buffer) => chunks.push(chunk));
  errors.resume();
  await ended;
  return charsetNamed('').decode(Buffer.concat(chunks));
}

/** Gives a dash where there is no answer, as Kettle does. */
async function lookUpHost(host: string, wantsName: boolean): Promise<string> {
  const { lookup, lookupService } = await import('node:dns/promises');
  const found = await lookup(host)
    .then(async ({ address }) => (wantsName ? (await lookupService(address, 0)).hostname : address))
    .catch(() => host);
  return found === host ? '-' : found;
}

/** Stands in for a file or folder, empty if that exists, for code whose changes are to be dropped. */
function throwaway(local: string): string {
  const path = resolvePath(`ram:${crypto.randomUUID()}`);
  const stats = statSync(local, { throwIfNoEntry: false });
  if (stats?.isDirectory()) mkdirSync(path);
  else if (stats) writeFileSync(path, '');
  return path;
}

export function runServices({ name: owner, variables, log, run }: Owner): Omit<RunServices, 'query'> {
  const { runtime } = run;
  function reaching<T>(reach: Permission, work: () => Promise<T>): Promise<T> {
    runtime.permit?.(reach, owner);
    return catchably(work);
  }
  const runs: Run[] = [];
  for (let each: Run | undefined = run; each; each = each.parent) runs.push(each);
  const spaces = [variables, ...runs.map((each) => each.variables)];
  return {
    ...databaseServices((name) => run.settingsScope(variables).connection(name), run.signal, runtime.isDry),
    log: (level, text) => log.write(level, text),
    print: (text) => log.minimal(text.replace(/\n$/, '')),
    runAt(depth) {
      const definition = runs.at(depth - 1)?.definition;
      return definition && { name: definition.name, file: definition.file, kind: definition.kind };
    },
    variablesAt: (depth) => spaces[depth].entries(),
    setVariable([first, last], name, value) {
      keepSecretsIn([[name, value]]);
      for (const space of spaces.slice(first, last + 1)) space.set(name, value);
    },
    setProperty: (name, value) => (platform.settings.properties[name] = value),
    localPath(name, isChanged) {
      try {
        return isChanged && runtime.isDry ? throwaway(resolvePath(name)) : resolvePath(name);
      } catch (error) {
        throw error instanceof UnsupportedError ? error : new CatchableError(messageOf(error));
      }
    },
    connection(name) {
      try {
        return run.settingsScope(variables).connection(name);
      } catch {
        // One that cannot be resolved here, such as a JNDI source, can still be described.
        return run.definition.connections.find((each) => each.name === name);
      }
    },
    slaveServer: (depth, name) =>
      run.runtime.workspace
        .slaveServers(runs[depth - 1].definition, spaces[depth])
        .find((server) => server.name.toLowerCase() === name.toLowerCase()),
    slaveStatus: (server) =>
      reaching('network', async () =>
        (await import('../../../io/network/carte.js')).carteStatus(server, variables, run.signal),
      ),
    execute: (command) => reaching('programs', async () => (runtime.isDry ? '' : execute(command, run.signal))),
    lookUpHost: (host, wantsName) => reaching('network', () => lookUpHost(host, wantsName)),
    sendMail: ({ host, ...mail }) =>
      reaching('network', async () => {
        if (runtime.isDry) return;
        const { sendMail } = await import('../../../io/network/mail.js');
        await sendMail({ host, security: 'none' }, mail, run.signal);
      }),
  };
}
