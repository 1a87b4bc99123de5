import type { ConnectionDefinition } from '../../../document/connection.js';
import { resolveLocalPath } from '../../../io/file-system/file-system.js';
import { localStats, makeLocalFolder, writeLocalFile } from '../../../io/local-files.js';
import type { ContextData } from '../../../languages/host/context.js';
import type { ConnectionChoice } from '../../../languages/host/database-services.js';
import type { Level, RunServices } from '../../../languages/host/services.js';
import { CatchableError, withCatchableErrors } from '../../../languages/thread/protocol.js';
import { resolveConnection } from '../../../project/resolve-connection.js';
import { keepSecretsIn } from '../../../project/secrets.js';
import type { Variables } from '../../../project/variables.js';
import {
  logLevels,
  readsUrl,
  runsCode,
  runsProgram,
  type Effect,
  type Log,
  type Permission,
  type Run,
} from '../../../sdk/index.js';
import { messageOf, UnsupportedError } from '../../../values/errors.js';
import { sameName } from '../../../values/names.js';
import { platform } from '../../../values/platform.js';
import { databaseServices } from './database-services.js';
import { remoteFileServices } from './remote-file-services.js';

/** The step or job entry that holds users' code. */
export interface Owner {
  name: string;
  variables: Variables;
  log: Log;
  run: Run;
}

export const invalidBytesInCode =
  'Reading a text file whose bytes are not valid in its encoding is an error, unless SAMOVAR_REPLACE_INVALID_BYTES is Y.';

export const contextData = ({ name, variables, log }: Owner): ContextData => ({
  name,
  variables: variables.entries(),
  levels: logLevels.filter((level): level is Level => log.shows(level)),
});

/** Users' code may do anything. These are the things that a test must allow, going by the functions that it calls. */
export function effectsOfCode(sources: string[]): Effect[] {
  const calls = (pattern: RegExp): boolean => sources.some((source) => pattern.test(source));
  const effects = [runsCode];
  // In a preview the code runs and sends nothing, so this does not count as a write.
  if (calls(/\b(findSlaveServer|sendMail|resolveIP|open(Connection|Stream)|HttpClients?|DriverManager)\b/))
    effects.push(readsUrl());
  if (calls(/\b(execProcess|ProcessBuilder)\b|getRuntime\(\)\s*\.exec/)) effects.push(runsProgram());
  return effects;
}

/** Gives a dash where there is no answer, as Kettle does. */
async function lookUpHost(host: string, wantsName: boolean): Promise<string> {
  const { lookup, lookupService } = await import('node:dns/promises');
  const found = await lookup(host)
    .then(async ({ address }) => (wantsName ? (await lookupService(address, 0)).hostname : address))
    .catch(() => host);
  return found === host ? '-' : found;
}

/** A throwaway file or folder in the place of one that code must not change. It exists, empty, if that one does. */
function throwawayFor(local: string): string {
  const path = resolveLocalPath(`ram:${crypto.randomUUID()}`);
  const stats = localStats(local);
  if (stats?.isFolder) makeLocalFolder(path);
  else if (stats) writeLocalFile(path, '');
  return path;
}

export function runServices({ name: owner, variables, log, run }: Owner): Omit<RunServices, 'query'> {
  function withPermission<T>(permission: Permission, work: () => Promise<T>): Promise<T> {
    run.requirePermission(permission, owner);
    return withCatchableErrors(work);
  }
  const runs: Run[] = [];
  for (let each: Run | undefined = run; each; each = each.parent) runs.push(each);
  const spaces = [variables, ...runs.map((each) => each.variables)];
  const resolve = (choice: ConnectionChoice): ConnectionDefinition =>
    typeof choice === 'string'
      ? run.connection(choice, variables)
      : { ...resolveConnection(choice, variables), isReadOnly: run.isDry };
  return {
    // A connection that the code describes itself cannot be repointed, so a test must allow it.
    ...databaseServices({ resolve, signal: run.signal, isDry: run.isDry }, () =>
      run.requirePermission('network', owner),
    ),
    ...remoteFileServices(run),
    log: (level, text) => log.write(level, text),
    print: (text) => log.minimal(text.replace(/\n$/, '')),
    runAt(depth) {
      const found = runs.at(depth - 1);
      if (!found) return undefined;
      const { name, file, kind } = found.definition;
      return { name, file, kind, batchId: found.batchId };
    },
    variablesAt: (depth) => spaces[depth].entries(),
    setVariable([first, last], name, value) {
      keepSecretsIn([[name, value]]);
      for (const space of spaces.slice(first, last + 1)) space.set(name, value);
    },
    setProperty: (name, value) => (platform.settings.properties[name] = value),
    localPath(name, isChanged) {
      try {
        return isChanged && run.isDry ? throwawayFor(run.files.localPath(name)) : run.files.localPath(name);
      } catch (error) {
        throw error instanceof UnsupportedError ? error : new CatchableError(messageOf(error));
      }
    },
    connection(name) {
      try {
        return run.connection(name, variables);
      } catch {
        // One that cannot be resolved here, such as a JNDI source, can still be described.
        return run.definition.connections.find((each) => each.name === name);
      }
    },
    slaveServer: (depth, name) =>
      run.workspace
        .slaveServers(runs[depth - 1].definition, spaces[depth])
        .find((server) => sameName(server.name, name)),
    slaveStatus: (server) =>
      withPermission('network', async () =>
        (await import('../../../io/network/carte.js')).carteStatus(server, variables, run.signal),
      ),
    execute: (command, options) =>
      withPermission('programs', async () => (await import('./run-program.js')).runProgram(command, options, run)),
    request: (call) =>
      withPermission('endpoints', async () => (await import('./send-request.js')).sendRequest(call, run)),
    lookUpHost: (host, wantsName) => withPermission('network', () => lookUpHost(host, wantsName)),
    sendMail: ({ host, ...mail }) =>
      withPermission('endpoints', async () => {
        if (run.isDry) return;
        const { sendMail } = await import('../../../io/network/mail.js');
        await sendMail({ host, security: 'none' }, mail, run.signal);
      }),
  };
}
