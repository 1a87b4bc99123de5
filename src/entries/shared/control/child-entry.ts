import type { Variables } from '../../../project/variables.js';
import type { Definition } from '../../../project/workspace.js';
import {
  cluster,
  expanded,
  flag,
  list,
  NeedsQueueError,
  text,
  type ChildCall,
  type ChildOptions,
  type EntryContext,
  type Job,
  type Log,
  type ResultRow,
  type RunEnd,
  type SettingsOf,
} from '../../../sdk/index.js';
import { UnsupportedError } from '../../../values/errors.js';
import { textsOfRow } from '../result-row.js';
import { childLogFile, launchSettings, withEntryLog } from './launching.js';

/** What the entries that run a transformation and a job have in common. */
export const childSettings = {
  ...launchSettings,
  logFile: childLogFile,
  parameters: list(
    'parameters/parameter',
    {
      name: text('name', { label: 'Parameter' }),
      field: text('stream_name', { label: 'Parameter to use' }),
      value: text('value', { label: 'Static input value / variable' }),
    },
    { label: 'Parameters', getFields: { from: 'parameters', name: 'name', value: 'value' } },
  ),
  passesAll: flag('parameters/pass_all_parameters', { label: 'Pass parameter values', default: true }),
  runConfiguration: expanded('run_configuration', {
    label: 'Run configuration',
    about: 'Any but "Pentaho local" needs a queue, whose workers run it.',
    suggestions: ['Pentaho local'],
  }),
  slaveServer: expanded('slave_server_name', {
    label: 'Remote slave server',
    about: 'It needs a queue, whose workers take the place of the server.',
  }),
  waits: flag('wait_until_finished', {
    label: 'Wait for remote execution to complete',
    default: true,
    about: 'A run is always waited for, as a local one is in Kettle.',
  }),
};

type ChildSettings = SettingsOf<typeof childSettings> & { isClustered?: boolean };

export const childCall = ({ parameters, passesAll, perRow }: ChildSettings): ChildCall => ({
  parameters,
  inherits: passesAll,
  runsForEachRow: perRow,
});

const namesServer = ({ runConfiguration, slaveServer }: ChildSettings): boolean =>
  !/^pentaho local$|\$\{/i.test(runConfiguration) && Boolean(runConfiguration || slaveServer);

/** The workers of a queue take the place of any slave server. */
export function refuseRemote(settings: ChildSettings): void {
  const { runConfiguration, slaveServer, isClustered } = settings;
  if (isClustered && !runConfiguration) throw new UnsupportedError('Running on a cluster (the setting "cluster")');
  if (namesServer(settings) && !cluster.workers) {
    const what = runConfiguration
      ? `The run configuration "${runConfiguration}"`
      : `Running on the slave server "${slaveServer}"`;
    throw new NeedsQueueError(what, 'With a queue, a worker runs it.');
  }
}

/** How many rows' runs are with the workers at once. */
const ROWS_AT_WORKERS = 16;

/** A run on this machine also tells the variables that it ended with. */
type ChildEnd = RunEnd & { variables?: Variables };

async function runHere(job: Job, definition: Definition, options: ChildOptions): Promise<ChildEnd> {
  const child = job.child(definition, options);
  const result = await child.execute();
  const { failure, variables } = child;
  return { result, setsResultRows: child.kind === 'transformation' && child.setsResultRows, failure, variables };
}

/** Runs a child once, or for each result row, and takes on its results. `prepare` is called before each run, with the variables that the one before it left. */
export function runChildren(
  context: EntryContext<ChildSettings>,
  definition: Definition,
  prepare: (row: ResultRow | undefined, left: Variables | undefined) => Pick<ChildOptions, 'variables' | 'parameters'>,
): Promise<boolean> {
  const { settings, result, variables, job, signal } = context;
  result.entryNumber = result.depth;
  const given = (settings.arguments.length ? settings.arguments : job.arguments).map((each) => variables.expand(each));
  // As in Kettle, only a transformation keeps the listed arguments, unexpanded, where a row should give them and none does.
  const withoutRow = definition.kind === 'transformation' ? settings.arguments : undefined;
  const { workers } = cluster;
  const spreadsRows = settings.perRow && workers?.takes('rows');
  const isSent =
    spreadsRows ||
    (namesServer(settings) && workers?.takes('servers')) ||
    (job.branches > 0 && workers?.takes('branches'));

  let left: Variables | undefined;
  const start = (row: ResultRow | undefined, log: Log): Promise<RunEnd> => {
    const inputs = prepare(row, left);
    if (row) result.rows = settings.rowAsArguments ? [] : [row];
    const values = settings.rowAsArguments ? (row ? textsOfRow(row) : withoutRow) : given;
    const { rows } = result;
    const options = { arguments: values, previous: result.copy(), log, ...inputs };
    const ending = isSent && workers ? workers.runChild(job, definition, options) : runHere(job, definition, options);
    return ending.then((end: ChildEnd) => {
      left = end.variables;
      if (!end.result.rows.length && !end.setsResultRows) end.result.rows = rows;
      return end;
    });
  };

  const takeResult = ({ result: outcome, failure }: RunEnd): boolean => {
    result.clearCounts();
    result.rows = [];
    result.add(outcome);
    if (outcome.ok) return true;
    if (definition.kind === 'job') result.counters.errors++;
    result.failure = failure && { file: definition.file, ...failure };
    return false;
  };

  return withEntryLog(context, async (log) => {
    const rows = settings.perRow ? result.rows : [undefined];
    const underway: Promise<RunEnd>[] = [];
    try {
      for (let next = 0; next < rows.length || underway.length;) {
        if (signal.aborted) return false;
        while (next < rows.length && underway.length < (spreadsRows ? ROWS_AT_WORKERS : 1))
          underway.push(start(rows[next++], log));
        if (!takeResult(await (underway.shift() as Promise<RunEnd>))) return false;
      }
      return true;
    } finally {
      await Promise.allSettled(underway);
    }
  });
}
