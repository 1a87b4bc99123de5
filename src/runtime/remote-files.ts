// Gives a run its remote files. It is loaded when a name first leads to a server.
import { permissionForUrl } from '../sdk/effects.js';
import { readWhole } from '../io/file-system/input-file.js';
import type { Provider } from '../io/file-system/provider.js';
import type { RemoteScheme } from '../io/file-system/remote-names.js';
import { Connections } from '../io/file-system/remote/connections.js';
import { remoteProvider } from '../io/file-system/remote/schemes.js';
import type { RemoteScope } from '../io/file-system/remote/store.js';
import { vfsConnections } from '../project/metastore.js';
import { decryptPassword, keepSecret } from '../project/secrets.js';
import type { Variables } from '../project/variables.js';
import type { Log } from '../sdk/log.js';
import { outermost, type Run } from '../sdk/run.js';
import type { Runtime } from './runtime.js';

interface Reader {
  runtime: Runtime;
  variables: Variables;
  log: Log;
  signal?: AbortSignal;
}

/** `overrides` are variables that count before the reader's own. */
function scopeOf(reader: Reader, connections: Connections, overrides: Record<string, string> = {}): RemoteScope {
  const { runtime, variables, log, signal = connections.closed } = reader;
  return {
    get variables() {
      return variables.copy().setAll(overrides);
    },
    signal,
    connections,
    warn: (text) => log.minimal(`Warning: ${text}`),
    permit(action, path) {
      if (action === 'write' && (runtime.isDry || runtime.requirePermission))
        throw new Error(`A preview or test may not change ${path}. Map it to a local folder.`);
      runtime.requirePermission?.(permissionForUrl(path), path);
    },
    secret: (stored) => keepSecret(decryptPassword(stored)),
    namedConnections: () => vfsConnections(runtime.workspace.repository),
  };
}

function connectionsOf(root: Run): Connections {
  return root.shared('connections to file servers', () => {
    const connections = new Connections();
    root.afterFinish(() => connections.close());
    return connections;
  });
}

export function providerFor(
  scheme: RemoteScheme,
  overrides: Record<string, string>,
  run: Run,
  runtime: Runtime,
): Promise<Provider> {
  // After an Abort step, a transformation still publishes its files.
  const signal = 'undoing' in run ? run.undoing : run.signal;
  const reader = { runtime, variables: run.variables, log: run.log, signal };
  return remoteProvider(scheme, scopeOf(reader, connectionsOf(outermost(run)), overrides));
}

/** Fetches the file that a command is to run, so that the workspace can load it. */
export async function fetchFirstFile(url: string, reader: Reader): Promise<void> {
  const { files, workspace } = reader.runtime;
  const connections = new Connections();
  try {
    const file = await files.forRun((scheme) => remoteProvider(scheme, scopeOf(reader, connections))).stat(url);
    workspace.receive(url, await readWhole(file));
  } finally {
    await connections.close();
  }
}
