// Times the views of the operations page, on a large history and a long log.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../../test/support/browser.js';
import { ktr } from '../../test/support/files.js';
import { fetchPrograms } from '../../test/support/programs.js';
import { operator, startService } from '../../test/support/service.js';
import { writePastRuns } from './past-runs.js';

const TASKS = 50;
const TRIES = 3;

interface Options {
  runs: number;
  lines: number;
  /** The URL of a PostgreSQL database that is used for nothing else. */
  history?: string;
}

/** It logs a line with a random text for each row, and then fails. */
const loggingRows = (rows: number): string =>
  ktr([
    { name: 'Rows', type: 'RowGenerator', limit: rows },
    { name: 'Random', type: 'RandomValue', fields: { field: { name: 'key', type: 'random string' } } },
    { name: 'Guard', type: 'Abort', row_threshold: rows - 1, always_log_rows: true, abort_option: 'ABORT_WITH_ERROR' },
  ]);

/** Each view has its path, and a selector of what it shows last. */
const viewsOf = (id: string, lines: number): Record<string, [string, string]> => ({
  'The grid': ['/', '.grid .mark.succeeded'],
  'A task, with 52 weeks': ['/task?name=task-7&weeks=52', 'main:has(.bar):has(.runs)'],
  'The history': ['/runs', '.runs'],
  'The history, on its 1,000th page': ['/runs?offset=49950', '.runs'],
  'A search of the history that finds nothing': ['/runs?words=nowhere', '.empty[role=status]'],
  'A failed run, with the end of its log': [`/runs/${id}`, 'main:has(.diagram):has(.log .error):has(.failure .error)'],
  'The middle of that log': [`/runs/${id}?offset=${lines / 2}`, '.log .log-lines'],
  'A search of that log for one line': [`/runs/${id}?offset=0&text=nr+${lines - 9}+`, '.log mark'],
  'A search that matches every line': [`/runs/${id}?offset=0&text=row`, '.log mark'],
});

/** The history is kept for the next call, since it takes a minute to write. */
export async function timeOperations({ runs, lines, history: url }: Options): Promise<void> {
  fetchPrograms(['chromium']);
  const root = path.resolve(`.cache/bench-operations-${runs}-${lines}`);
  const history = url ?? path.join(root, 'history.db');
  const names = Array.from({ length: TASKS }, (_, i) => `task-${i}`);
  const tasks = Object.fromEntries(
    names.map((name) => [name, { file: 'log.ktr', schedule: '0 1 * * *', 'catch-up': 'none' }]),
  );
  mkdirSync(root, { recursive: true });
  writeFileSync(path.join(root, 'log.ktr'), loggingRows(lines));
  writeFileSync(path.join(root, 'samovar.yaml'), JSON.stringify({ history, tasks }));
  await writePastRuns(history, names, runs);

  const service = await startService(root);
  try {
    const [earlier] = (await service.api('runs?task=log.ktr')).runs;
    const { id } = earlier ?? (await service.api('start', { target: { file: 'log.ktr' } }));
    while ((await service.api(`runs/${id}`)).canStop) await sleep(500);
    const { total } = await service.api(`runs/${id}/log`);
    console.log(`${runs} runs of ${TASKS} tasks, and a log of ${total} lines. The median of ${TRIES} loads:`);
    await timeViews(service.url, viewsOf(id, lines));
  } finally {
    await service.stop();
  }
}

async function timeViews(url: string, views: ReturnType<typeof viewsOf>): Promise<void> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ httpCredentials: operator, viewport: { width: 1366, height: 768 } });
    for (const [view, [route, selector]] of Object.entries(views)) {
      const millis: number[] = [];
      while (millis.length < TRIES) {
        await page.goto('about:blank');
        await page.goto(url + route, { waitUntil: 'commit' });
        millis.push(await page.evaluate(timeUntilDrawn, selector));
      }
      console.log(`${view.padEnd(45)}${(millis.sort((a, b) => a - b)[TRIES >> 1] / 1000).toFixed(2)} s`);
    }
  } finally {
    await browser.close();
  }
}

/** It runs in the page, whose clock starts with the navigation. */
async function timeUntilDrawn(selector: string): Promise<number> {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}
