import { FileSystem } from '../../io/file-system/file-system.js';
import { Catalog } from '../../runtime/catalog.js';
import type { Run, RunObserver, Runtime } from '../../runtime/execution.js';
import { JobRun } from '../../runtime/job-run.js';
import { TransformationRun, type TransformationOptions } from '../../runtime/transformation-run.js';
import { entryRegistry } from '../../entries/registry.js';
import { exposeSecrets, keepSecretsIn, keepSecretsOfEnvironment, sealing } from '../../project/secrets.js';
import { Variables } from '../../project/variables.js';
import { Workspace, type Definition, type WorkspaceOptions } from '../../project/workspace.js';
import { stepRegistry } from '../../steps/registry.js';
import { platform } from '../../values/platform.js';

/** Only the types of step that declare `reaches` run users' code or programs, or talk to the network. */
const secretsObserver: RunObserver = {
  runStarted(run) {
    if (run.kind === 'transformation' && run.steps.some(({ definition }) => 'reaches' in definition)) exposeSecrets();
  },
};

/** A runtime with every built-in step and entry. */
export function createRuntime(options: WorkspaceOptions = {}, observers: RunObserver[] = []): Runtime {
  return {
    workspace: new Workspace(options),
    files: new FileSystem(),
    steps: new Catalog('step', stepRegistry),
    entries: new Catalog('job entry', entryRegistry),
    observers: [secretsObserver, ...observers],
  };
}

/** The variables that a top-level run inherits: the system properties, then `extra`. */
export const rootVariables = (extra: Record<string, string> = {}): Variables =>
  new Variables(Object.entries({ ...platform.settings.properties, ...extra }));

export function createRun(definition: Definition, options: TransformationOptions): Run {
  const run = definition.kind === 'job' ? new JobRun(definition, options) : new TransformationRun(definition, options);
  sealing(() => {
    keepSecretsIn(run.variables.entries());
    keepSecretsOfEnvironment();
  });
  stopOnRefusal(run);
  return run;
}

/** Stops the run when a connection is refused. A failure hop, a script or a log table would otherwise catch the error and go on. */
function stopOnRefusal(run: Run): void {
  const { workspace } = run.runtime;
  let refusal: Error | undefined;
  workspace.onRefusal = (error) => {
    refusal ??= error;
    run.stop();
  };
  run.onFinish(() => {
    if (refusal) throw refusal;
    for (const name of run.parent ? [] : workspace.held)
      run.log.minimal(`Warning: No file that ran has a connection "${name}".`);
  });
}
