// Gives a run its remote files. It is loaded when a name first leads to a server.
import type { Provider } from '../io/file-system/provider.js';
import type { RemoteScheme } from '../io/file-system/remote-names.js';
import { Connections } from '../io/file-system/remote/connections.js';
import { remoteProvider } from '../io/file-system/remote/schemes.js';
import { vfsConnections } from '../project/metastore.js';
import { decryptPassword, keepSecret } from '../project/secrets.js';
import { outermost, type Run } from '../sdk/run.js';
import type { Runtime } from './runtime.js';

function connectionsOf(root: Run): Connections {
  return root.shared('connections to file servers', () => {
    const connections = new Connections();
    root.afterFinish(() => connections.close());
    return connections;
  });
}

/** `overrides` are variables that hold only for this provider. */
export function providerFor(
  scheme: RemoteScheme,
  overrides: Record<string, string>,
  run: Run,
  runtime: Runtime,
): Promise<Provider> {
  return remoteProvider(scheme, {
    get variables() {
      return run.variables.copy().setAll(overrides);
    },
    // After an Abort step, a transformation still publishes its files.
    signal: 'undoing' in run ? run.undoing : run.signal,
    connections: connectionsOf(outermost(run)),
    warn: (text) => run.log.minimal(`Warning: ${text}`),
    permit(action, path) {
      if (action === 'write' && (runtime.isDry || runtime.requirePermission))
        throw new Error(`A preview or test may not change ${path}. Map it to a local folder.`);
      runtime.requirePermission?.('network', path);
    },
    secret: (stored) => keepSecret(decryptPassword(stored)),
    namedConnections: () => vfsConnections(run.workspace.repository),
  });
}
