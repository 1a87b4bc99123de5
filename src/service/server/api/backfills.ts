import { Hono } from 'hono';
import { z } from 'zod';
import { addDays, datesBetween } from '../../../project/task-dates.js';
import { planDays, refuseOverlappingLocks } from '../../tasks/backfill.js';
import type { DayPlan } from '../../tasks/day-plan.js';
import { loginOf } from '../guards.js';
import type { Backfill, BackfillPlan, BackfillRequest } from '../protocol.js';
import { Once } from './once.js';
import { bodyOf, date, orRefuse, refuse, requireLikelyDate, taskWith } from './requests.js';
import type { Service } from './service.js';

const MAX_DAYS = 1000;

const request = z.strictObject({
  key: z.string().optional(),
  isConfirmed: z.boolean().optional(),
  task: z.string(),
  from: date,
  to: date,
  parallel: z.int().min(1).max(16).default(1),
  keepsGoing: z.boolean().default(false),
  reruns: z.boolean().default(false),
  isAlone: z.boolean().default(false),
  hasEveryDate: z.boolean().default(false),
}) satisfies z.ZodType<BackfillRequest>;

interface PlannedDay {
  date: string;
  plan: DayPlan;
}

/** Plans, starts and stops backfills. */
export function backfillRoutes(service: Service): Hono {
  const once = new Once<Backfill>();
  return new Hono()
    .post('/backfills/plan', async (context) => {
      const days = await daysOf(service, await bodyOf(context, request));
      return context.json(summaryOf(days));
    })
    .post('/backfills', async (context) => {
      const body = await bodyOf(context, request);
      const { username } = loginOf(context);
      return context.json(await once.run(username, body, () => start(service, body, username)));
    })
    .post('/backfills/:id/stop', (context) => {
      service.backfills.stop(context.req.param('id'), loginOf(context).username);
      return context.json({});
    });
}

async function daysOf({ runner, scheduler }: Service, given: BackfillRequest): Promise<PlannedDay[]> {
  const { calendar } = scheduler;
  const task = taskWith(runner, given.task);
  if (given.from > given.to) refuse(400, 'The first date is after the last.');
  if (given.to >= addDays(given.from, MAX_DAYS)) refuse(400, `A backfill from here has at most ${MAX_DAYS} dates.`);
  const hasEveryDate = given.hasEveryDate || !calendar.hasDates(task);
  const dates = datesBetween(given.from, given.to).filter((each) => hasEveryDate || calendar.dueAt(task, each));
  const plans = await planDays(task, { ...given, history: runner.history, calendar, dates });
  await orRefuse(() => refuseOverlappingLocks(plans, given.parallel));
  return plans.map((plan, i) => ({ date: dates[i], plan }));
}

function summaryOf(days: readonly PlannedDay[]): BackfillPlan {
  const dates = new Map<string, string[]>();
  for (const { date, plan } of days)
    for (const { name } of plan.tasks) dates.set(name, [...(dates.get(name) ?? []), date]);
  return {
    days: days.filter(({ plan }) => plan.tasks.length).length,
    tasks: [...dates].map(([name, own]) => ({ name, dates: own })),
    notes: [...new Set(days.flatMap(({ plan }) => plan.notes))],
  };
}

async function start(service: Service, given: BackfillRequest, by: string): Promise<Backfill> {
  const task = taskWith(service.runner, given.task);
  const days = (await daysOf(service, given)).filter(({ plan }) => plan.tasks.length);
  for (const end of [given.to, given.from]) requireLikelyDate(end, task, given.isConfirmed);
  if (!days.length) refuse(400, 'There is nothing to run for these dates.');
  const choices = { ...given, calendar: service.scheduler.calendar, dates: days.map((day) => day.date) };
  const plans = days.map(({ plan }) => plan);
  return service.backfills.start(task, choices, plans, by);
}
