import { readSettings } from '../document/settings.js';
import { activeGraph, stepNamed, type StepNode, type TransformationDefinition } from '../document/transformation.js';
import { resolveLocalPath } from '../io/file-system/file-system.js';
import { isWriter } from '../planner/effects.js';
import { Variables } from '../project/variables.js';
import { TransformationRun } from '../runtime/transformation-run.js';
import { Log, type LogSink } from '../sdk/log.js';
import { UnsupportedError } from '../values/errors.js';
import { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import { platformSettings, projectRuntime, type ProjectOptions } from './run/project.js';
import { recorder, withoutConnections } from './run/recorder.js';
import { withProjectFiles } from './run/repointing/project-files.js';
import { verifyRepointing } from './run/repointing/verify.js';
import { withPlatform } from './run/run-platform.js';

export interface PreviewOptions extends ProjectOptions {
  parameters?: Record<string, string>;
  limit: number;
  signal?: AbortSignal;
  /** Told which samovar.yaml applies. */
  onLog?: LogSink;
}

/** The steps that feed one step. Their other targets become Dummies, so that rows are dealt and chosen as in a full run. */
function feeding(definition: TransformationDefinition, last: StepNode): TransformationDefinition {
  const { hops } = activeGraph(definition);
  const needed = new Set([last.name]);
  for (const name of needed) for (const { from, to } of hops) if (to === name) needed.add(from);
  const kept = hops.filter(({ from }) => needed.has(from));
  const steps = definition.steps.flatMap((step): StepNode[] => {
    if (needed.has(step.name)) return [{ ...step, drawn: true }];
    return kept.some(({ to }) => to === step.name) ? [{ ...step, type: 'Dummy', errorHandling: undefined }] : [];
  });
  return { ...definition, steps, hops: kept, logTables: [] };
}

/** A step's first rows. Only the steps that feed it run, and any of those that write just pass rows on. */
export async function preview(
  file: string,
  stepName: string,
  given: PreviewOptions,
): Promise<{ layout: Layout; rows: Row[] }> {
  const options = await withProjectFiles(file, given, given);
  const settings = platformSettings(options);
  return withPlatform(settings, async () => {
    const runtime = await projectRuntime(options);
    const definition = runtime.workspace.load(resolveLocalPath(file), 'transformation');
    const node = stepNamed(definition, stepName);
    if (!node)
      throw new Error(
        `${file} has no step "${stepName}". It has: ${definition.steps.map(({ name }) => name).join(', ')}.`,
      );
    const variables = new Variables(Object.entries(settings.properties));
    await verifyRepointing(definition, { runtime, variables, parameters: options.parameters }, options);
    const log = new Log('preview', 'Nothing', []);
    const run = new TransformationRun(feeding(definition, node), {
      runtime,
      variables,
      log,
      parameters: options.parameters,
      signal: options.signal,
    });
    runtime.steps.mock = async ({ xml }, load) => {
      const real = await load();
      if (!real.effects) return real;
      const { variables } = run;
      const scope = { variables, connection: (name: string) => run.connection(name, variables) };
      const effects = real.effects(readSettings(withoutConnections(real.settings), xml, scope), variables);
      return isWriter(real, effects) ? recorder(real) : real;
    };
    runtime.isDry = true;
    runtime.entries.mock = () => Promise.reject(new UnsupportedError('Running a job in a preview'));

    const rows: Row[] = [];
    let layout: Layout | undefined;
    const onRows = (batch: Row[], given: Layout): void => {
      const readers = (layout ??= given).columns.map((column) => column.reader());
      for (const row of batch.slice(0, options.limit - rows.length)) rows.push(readers.map((read) => read(row)));
      if (rows.length === options.limit) run.stop();
    };
    runtime.observers.push({
      runStarted: (started) => started === run && run.copiesOf(node.name).forEach((step) => step.watch({ onRows })),
    });
    await run.execute();
    if (run.failure && rows.length < options.limit)
      throw new Error(`${file} failed at "${run.failure.step ?? node.name}": ${run.failure.message}`);
    return { layout: (layout ?? run.copiesOf(node.name)[0]?.outputLayout ?? Layout.empty).materialized(), rows };
  });
}
