import { entryRegistry } from '../../entries/registry.js';
import { FileSystem } from '../../io/file-system/file-system.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { Catalog } from '../../planner/catalog.js';
import { keepSecretsIn, keepSecretsOfEnvironment, sealing } from '../../project/secrets.js';
import { Variables } from '../../project/variables.js';
import { Workspace, type Definition, type WorkspaceOptions } from '../../project/workspace.js';
import { createRun } from '../../runtime/create-run.js';
import type { RunOptions, Runtime } from '../../runtime/runtime.js';
import type { Result } from '../../sdk/result.js';
import type { Run, RunObserver } from '../../sdk/run.js';
import { stepRegistry } from '../../steps/registry.js';
import { platform } from '../../values/platform.js';

/** A runtime with every built-in step and entry. */
export function createRuntime(options: WorkspaceOptions = {}, observers: RunObserver[] = []): Runtime {
  return {
    workspace: new Workspace(options),
    files: new FileSystem(),
    steps: new Catalog('step', stepRegistry),
    entries: new Catalog('job entry', entryRegistry),
    observers: [...observers],
    createRun,
  };
}

/** The variables that a top-level run inherits: the system properties, then `extra`. */
export const rootVariables = (extra: Record<string, string> = {}): Variables =>
  new Variables(Object.entries({ ...platform.settings.properties, ...extra }));

/** Makes sure that the workspace can load the file that a command names, which may be on a server. */
export async function fetchIfRemote(file: string, options: RunOptions): Promise<void> {
  if (isRemote(file)) await (await import('../../runtime/remote-files.js')).fetchFirstFile(file, options);
}

export function createTopRun(definition: Definition, options: RunOptions): Run {
  const run = createRun(definition, options);
  sealing(() => {
    keepSecretsIn(run.variables.entries());
    keepSecretsOfEnvironment();
  });
  stopOnRefusal(run);
  return run;
}

/** Executes a top-level run, with OpenLineage events if its variables or the environment say where they go. */
export async function executeTopRun(run: Run, runtime: Runtime): Promise<Result> {
  const setting = (name: string): string | undefined => run.variables.get(name) || process.env[name] || undefined;
  if (!setting('OPENLINEAGE_URL') && !setting('SAMOVAR_OPENLINEAGE_FILE')) return run.execute();
  return (await import('../lineage/open-lineage.js')).executeWithEvents(run, runtime, setting);
}

/** Stops the run when a connection or a server is refused. A failure hop, a script or a log table would otherwise catch the error and go on. */
function stopOnRefusal(run: Run): void {
  const { workspace } = run;
  let refusal: Error | undefined;
  workspace.onRefusal = (error) => {
    refusal ??= error;
    run.stop();
  };
  platform.onRefusal(workspace.onRefusal);
  run.onFinish(() => {
    if (refusal) throw refusal;
    for (const name of run.parent ? [] : workspace.held)
      run.log.minimal(`Warning: No file that ran has a connection "${name}".`);
  });
}
