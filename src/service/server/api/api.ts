import { Hono } from 'hono';
import { z } from 'zod';
import { maskSecrets } from '../../../project/secrets.js';
import { zoneNamed } from '../../../values/zone.js';
import { loginOf } from '../guards.js';
import type { Session } from '../protocol.js';
import { backfillRoutes } from './backfills.js';
import { logRoutes } from './logs.js';
import { overviewRoutes } from './overview.js';
import { bodyOf, orRefuse, taskWith } from './requests.js';
import { runRoutes } from './runs.js';
import type { Service } from './service.js';
import { startRoutes } from './starts.js';

const pause = z.strictObject({ task: z.string(), isPaused: z.boolean() });

/** The JSON API of the operations page. protocol.ts has its types. */
export function api(service: Service): Hono {
  const { runner, scheduler, reloader, log } = service;
  const app = new Hono()
    .get('/session', (context) => {
      const { username: user, isViewer } = loginOf(context);
      const { folder: root, common } = runner.taskFile;
      const problem = scheduler.problem && maskSecrets(scheduler.problem);
      const zone = zoneNamed(common.zone).id;
      return context.json({
        user,
        isViewer,
        root,
        zone,
        problem,
        hasNewSettings: reloader.hasChanged,
      } satisfies Session);
    })
    .get('/tasks', async (context) => context.json([...(await runner.history.tasks.states()).keys()].sort()))
    .post('/reload', async (context) => {
      await orRefuse(() => reloader.reload());
      log.minimal(`${loginOf(context).username} has loaded samovar.yaml again.`);
      return context.json({ tasks: runner.taskFile.tasks.size });
    })
    .post('/pause', async (context) => {
      const { task, isPaused } = await bodyOf(context, pause);
      const by = loginOf(context).username;
      await scheduler.setPaused(taskWith(runner, task), isPaused ? { at: Date.now(), by } : undefined);
      log.minimal(`${by} has ${isPaused ? 'paused' : 'resumed'} ${task}.`);
      return context.json({});
    });
  for (const routes of [overviewRoutes, runRoutes, logRoutes, startRoutes, backfillRoutes])
    app.route('/', routes(service));
  return app;
}
