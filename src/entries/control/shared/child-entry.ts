import { childRun, type ChildOptions } from '../../../engine/child-run.js';
import type { EntryContext } from '../../../engine/define-entry.js';
import type { ResultRow } from '../../../engine/result.js';
import { expanded, flag, list, text, type SettingsOf } from '../../../engine/settings.js';
import { UnsupportedError } from '../../../model/errors.js';
import type { Definition } from '../../../model/workspace.js';
import { launchSettings, withEntryLog } from './launching.js';
import { textsOfRow } from '../../shared/result-row.js';

/** What the entries that run a transformation and a job have in common. */
export const childSettings = {
  ...launchSettings,
  parameters: list('parameters/parameter', { name: text('name'), field: text('stream_name'), value: text('value') }),
  passesAll: flag('parameters/pass_all_parameters', { default: true }),
  runConfiguration: expanded('run_configuration', { about: 'Only "Pentaho local" is supported.' }),
  slaveServer: expanded('slave_server_name', { about: 'Refused, unless a run configuration outranks it.' }),
  isClustered: flag('cluster', { about: 'Refused, unless a run configuration outranks it.' }),
  waits: flag('wait_until_finished', { default: true, about: 'As in Kettle, a local run is always waited for.' }),
};

type ChildSettings = SettingsOf<typeof childSettings>;

export function refuseRemote({ runConfiguration, slaveServer, isClustered }: ChildSettings): void {
  if (/^pentaho local$|\$\{/i.test(runConfiguration)) return;
  if (runConfiguration) throw new UnsupportedError(`The run configuration "${runConfiguration}"`);
  if (slaveServer) throw new UnsupportedError(`Running on the slave server "${slaveServer}"`);
  if (isClustered) throw new UnsupportedError('Running on a cluster (the setting "cluster")');
}

/** Runs a child once, or for each result row, and takes on its results. `prepare` is called before each run. */
export function runChildren(
  context: EntryContext<ChildSettings>,
  definition: Definition,
  prepare: (row: ResultRow | undefined) => Pick<ChildOptions, 'variables' | 'parameters'>,
): Promise<boolean> {
  const { settings, result, job, signal } = context;
  const given = settings.arguments.length ? settings.arguments : job.arguments;
  return withEntryLog(context, async (log) => {
    for (const row of settings.perRow ? result.rows : [undefined]) {
      if (signal.aborted) return false;
      const inputs = prepare(row);
      if (row) result.rows = settings.rowAsArguments ? [] : [row];
      const values = settings.rowAsArguments ? row && textsOfRow(row) : given;
      const child = childRun(job, definition, { arguments: values, previous: result.copy(), log, ...inputs });
      const outcome = await child.execute();

      const { rows } =
        outcome.rows.length || (child.kind === 'transformation' && child.setsResultRows) ? outcome : result;
      result.clearCounts();
      result.rows = [];
      result.add(outcome);
      result.rows = rows;
      if (outcome.ok) continue;
      if (child.kind === 'job') result.counters.errors++;
      job.failure = child.failure;
      return false;
    }
    return true;
  });
}
