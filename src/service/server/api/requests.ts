import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { addDays, scheduleTimeFor } from '../../../project/task-dates.js';
import { attempt, messageOf } from '../../../values/errors.js';
import type { RunRecord } from '../../history/run-record.js';
import { businessDateAt } from '../../tasks/calendar.js';
import type { Task } from '../../tasks/task.js';
import type { Runner } from '../runner.js';

export function refuse(status: HTTPException['status'], message: string): never {
  throw new HTTPException(status, { message });
}

/** For work that fails only if the request or the user's files are wrong. */
export async function orRefuse<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    return refuse(400, messageOf(error));
  }
}

function checked<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const { success, data, error } = schema.safeParse(given);
  if (success) return data;
  return refuse(
    400,
    error.issues.map(({ path, message }) => `${path.join('.') || 'The body'}: ${message}.`).join('\n'),
  );
}

export const queryOf = <Schema extends z.ZodType>({ req }: Context, schema: Schema): z.output<Schema> =>
  checked(schema, req.query());

export const bodyOf = async <Schema extends z.ZodType>({ req }: Context, schema: Schema): Promise<z.output<Schema>> =>
  checked(schema, await req.json().catch(() => refuse(400, 'The body is not JSON.')));

export const date = z
  .string()
  .refine((text) => /^(19[7-9]|2\d\d)\d-/.test(text) && attempt(() => scheduleTimeFor(text)) !== undefined, {
    error: 'Write a date from 1970 to 2999, such as 2024-01-31',
  });

export const taskWith = ({ taskFile }: Runner, name: string): Task =>
  taskFile.tasks.get(name) ?? refuse(404, `There is no task "${name}".`);

export const runWith = async ({ history }: Runner, id: string): Promise<RunRecord> =>
  (await history.runs.find(id)) ?? refuse(404, 'The history has no such run. It may have been removed as too old.');

const DAYS_IN_YEAR = 366;

/** A slip in a date's year or month must not start a run, so an unlikely date has to be confirmed. */
export function requireLikelyDate(given: string, task: Task, isConfirmed = false): void {
  const today = addDays(businessDateAt(Date.now(), task), 1);
  if (given > addDays(today, DAYS_IN_YEAR)) refuse(400, `${given} is more than a year from now.`);
  if (isConfirmed) return;
  if (given > today) refuse(409, `${given} is in the future.`);
  if (given < addDays(today, -DAYS_IN_YEAR)) refuse(409, `${given} is more than a year ago.`);
}
