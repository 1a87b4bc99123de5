import { Hono } from 'hono';
import { z } from 'zod';
import { KETTLE_FILE } from '../../../document/file-names.js';
import { findLocalFiles } from '../../../io/local-files.js';
import { scheduleTimeFor } from '../../../project/task-dates.js';
import { attempt } from '../../../values/errors.js';
import { logLevels } from '../../../values/log-levels.js';
import { underRoot } from '../../processes/root.js';
import { loginOf } from '../guards.js';
import type { StartRequest } from '../protocol.js';
import type { Runner } from '../runner.js';
import { Once } from './once.js';
import { bodyOf, date, queryOf, refuse, requireLikelyDate } from './requests.js';
import type { Service } from './service.js';
import { shownPath } from './shown.js';
import { startableOf } from './start-form.js';

const target = z.union(
  [z.strictObject({ task: z.string() }), z.strictObject({ file: z.string() }), z.strictObject({ run: z.string() })],
  { error: 'Name one task, file or run' },
);

const request = z.strictObject({
  target,
  key: z.string().optional(),
  isConfirmed: z.boolean().optional(),
  date: date.optional(),
  level: z.enum(logLevels).optional(),
  values: z.record(z.string(), z.string()).optional(),
}) satisfies z.ZodType<StartRequest>;

/** Starts tasks, files and past runs. */
export function startRoutes({ runner }: Service): Hono {
  const root = runner.taskFile.folder;
  const once = new Once<{ id: string }>();
  return new Hono()
    .get('/files', (context) => {
      const files = findLocalFiles([root], KETTLE_FILE).filter((file) => attempt(() => underRoot(root, file)));
      return context.json(files.map((file) => shownPath(root, file)));
    })
    .get('/form', async (context) => context.json((await startableOf(runner, queryOf(context, target))).form))
    .post('/start', async (context) => {
      const body = await bodyOf(context, request);
      const { username } = loginOf(context);
      return context.json(await once.run(username, body, () => start(runner, body, username)));
    });
}

async function start(runner: Runner, given: z.output<typeof request>, startedBy: string): Promise<{ id: string }> {
  const { task, form, past, time } = await startableOf(runner, given.target);
  if (given.date) {
    if (past) refuse(400, 'A past run keeps its business date.');
    requireLikelyDate(given.date, task, given.isConfirmed);
  }
  if (past?.conditions?.unrecorded?.length && !given.isConfirmed)
    refuse(409, 'Without the options of its command line, this run may reach other databases or files.');

  const businessDate = given.date ?? form.date;
  if (runner.outcomeOf(task, businessDate) && !given.isConfirmed)
    refuse(409, `${task.name} is already under way for ${businessDate}.`);

  const recorded = form.fields.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value] as const]));
  const values = { ...Object.fromEntries(recorded), ...given.values };
  const unknown = Object.keys(values).find((name) => !form.fields.some((field) => field.name === name));
  if (unknown !== undefined) refuse(400, `${form.file} has no parameter "${unknown}" to set.`);
  // A field that has been emptied gets the task's value or the file's default.
  for (const [name, value] of Object.entries(given.values ?? {})) if (!value) delete values[name];
  const lacking = form.fields.find(({ name, isRequired }) => isRequired && !values[name]);
  if (lacking) refuse(400, `The history does not keep the secret in ${lacking.name}. Give its value again.`);

  const param = Object.fromEntries(Object.entries(task.param ?? {}).filter(([name]) => !Object.hasOwn(values, name)));
  const { run } = await runner.start(
    { ...task, param, level: given.level ?? past?.conditions?.level ?? task.level },
    {
      startedBy,
      values,
      time: given.date ? scheduleTimeFor(given.date) : time,
      repositoryName: past?.conditions?.repositoryName,
      allowsUnsetOutputs: past?.conditions?.allowsUnsetOutputs,
    },
  );
  return { id: run.id };
}
