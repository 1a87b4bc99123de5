import { KETTLE_FILE } from '../../../document/file-names.js';
import { localStats } from '../../../io/local-files.js';
import { isSecretName, shownValue } from '../../../project/secrets.js';
import { scheduleTimeFor, type ScheduleTime } from '../../../project/task-dates.js';
import { SERVLET_VARIABLE } from '../../../project/variables.js';
import { Workspace, type Definition } from '../../../project/workspace.js';
import type { RunRecord } from '../../history/run-record.js';
import { hashOf } from '../../history/run-trace.js';
import { underRoot } from '../../processes/root.js';
import { businessDateAt } from '../../tasks/calendar.js';
import { taskOf, type Task } from '../../tasks/task.js';
import type { FormField, StartForm, Target } from '../protocol.js';
import type { Runner } from '../runner.js';
import { orRefuse, refuse, runWith, taskWith } from './requests.js';
import { shownPath } from './shown.js';

/** What a target would run, and the form for it. A past run also fixes the schedule time. */
export interface Startable {
  task: Task;
  form: StartForm;
  time?: ScheduleTime;
  past?: RunRecord;
}

export async function startableOf(runner: Runner, target: Target): Promise<Startable> {
  const past = 'run' in target ? await runWith(runner, target.run) : undefined;
  let task: Task;
  if (past) task = runner.taskFile.tasks.get(past.task) ?? taskOfPastFile(runner, past);
  else task = 'task' in target ? taskWith(runner, target.task) : taskOfFile(runner, (target as { file: string }).file);

  const definition = await orRefuse(() => new Workspace().load(task.file));
  const form = {
    name: task.name,
    file: shownPath(runner.taskFile.folder, task.file),
    date: past?.businessDate ?? businessDateAt(Date.now(), task),
    level: past?.conditions?.level ?? task.level,
    fields: fieldsOf(task, definition, past),
    warnings: past ? warningsOf(past, definition) : [],
  };
  return { task, form, past, time: past && (past.conditions?.time ?? scheduleTimeFor(past.businessDate)) };
}

function taskOfFile({ taskFile: { folder, common } }: Runner, name: string, own: Partial<Task> = {}): Task {
  const file = name.includes('\0') ? '' : underRoot(folder, name);
  if (!KETTLE_FILE.test(file) || !localStats(file)?.isFile) refuse(404, `There is no job or transformation ${name}.`);
  return taskOf(shownPath(folder, file), folder, common, { file, ...own });
}

/** It keeps the past run's name, so that the new run takes that one's place in the grid. */
function taskOfPastFile(runner: Runner, { task: name, file, conditions }: RunRecord): Task {
  const { repository = runner.taskFile.common.repository, attempts = 1 } = conditions ?? {};
  return { ...taskOfFile(runner, file, { repository, retries: attempts - 1 }), name };
}

/** The declared parameters, and then the variables that a past run's caller set. */
function fieldsOf(task: Task, { parameters }: Definition, past?: RunRecord): FormField[] {
  const declared = new Map(parameters.map((parameter) => [parameter.name, parameter]));
  const recorded = new Map(Object.entries(past?.parameters ?? {}));
  const own = new Map(Object.entries(task.param ?? {}));
  const isTheDate = (name: string): boolean =>
    name === task['date-param'] && !own.has(name) && (!past || recorded.get(name) === past.businessDate);
  const names = new Set([...declared.keys(), ...recorded.keys()]);

  return [...names]
    .filter((name) => name !== SERVLET_VARIABLE && !isTheDate(name))
    .map((name) => {
      const { description = 'A variable.', defaultValue = '' } = declared.get(name) ?? {};
      const fallback = shownValue(name, own.get(name) ?? defaultValue);
      const isMasked = recorded.get(name)?.includes('***') ?? false;
      return {
        name,
        description,
        fallback: fallback ? { value: fallback, source: own.has(name) ? 'task' : 'file' } : undefined,
        value: isMasked ? undefined : recorded.get(name),
        isSecret: isMasked || isSecretName(name),
        isRequired: isMasked && !own.has(name),
      };
    });
}

function warningsOf({ conditions, files }: RunRecord, definition: Definition): string[] {
  const options = (conditions?.unrecorded ?? []).map((key) => (key === 'arguments' ? key : `--${key}`));
  const version = files?.find(({ file }) => file === definition.file)?.sha256;
  return [
    !conditions && 'An earlier release recorded the past run. Of its command line, only the parameters are known.',
    options.length &&
      `The past run was given ${options.join(' and ')} on its command line. The history does not keep such values, so this run will not have them.`,
    version && version !== hashOf(definition) && 'The file has changed since the past run. It will run as it is now.',
  ].filter((warning) => typeof warning === 'string');
}
