// A project for the tests of the operations page, and the means to work that page.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, onTestFinished, vi } from 'vitest';
import { useBrowser } from './browser.js';
import { grid, kjb, ktr } from './files.js';
import { operator } from './service.js';
import { shell } from './tasks.js';

const hoursAhead = 12 - new Date().getUTCHours();

/** It is about noon in this zone, so no date changes and no nightly schedule fires while the tests run. */
export const zone = `Etc/GMT${hoursAhead > 0 ? '-' : '+'}${Math.abs(hoursAhead)}`;

/** The date so many days from today. */
export const day = (days) => new Date(Date.now() + (24 * days + hoursAhead) * 3_600_000).toISOString().slice(0, 10);

/** Waits until a value is as expected. */
export const eventually = (read) => expect.poll(read, { timeout: 40_000, interval: 50 });

/** Waits for the end of a run and of its retries, and gives the run. */
export const endOf = (api, id) =>
  vi.waitUntil(
    async () => {
      const run = await api(`runs/${id}`);
      return !run.canStop && run;
    },
    { timeout: 40_000, interval: 50 },
  );

export const runToEnd = async (api, request) => endOf(api, (await api('start', request)).id);

const child = (name, type, file, more = {}) => ({
  name,
  type,
  filename: `\${Internal.Entry.Current.Directory}/${file}`,
  ...more,
});

export const chineseNames = ['从源系统读取客户主数据并过滤无效的记录', '按客户编号查找维度表并更新缓慢变化的维'];

/** A job whose grandchild fails on its third row. `more` goes into the entry that runs the child. */
export const nestedFiles = (more = {}) => ({
  'nested/main.kjb': kjb([child('Customers', 'TRANS', 'customers.ktr'), child('Facts', 'JOB', 'facts.kjb', more)], {
    name: 'main',
  }),
  'nested/facts.kjb': kjb([shell('seq -f "line %g" 450'), child('Lines', 'TRANS', 'lines.ktr')], { name: 'facts' }),
  'nested/customers.ktr': ktr(
    [grid(chineseNames[0], ['a'], [['x']]), { name: chineseNames[1], type: 'Dummy' }].map((step, i) => ({
      ...step,
      GUI: { xloc: 100 + 80 * i, yloc: 100, draw: true },
    })),
    { info: { name: 'customers' } },
  ),
  'nested/lines.ktr': ktr(
    [
      grid(
        'Read',
        ['id:Integer', 'amount', 'password'],
        [
          [1, '3', 'a'],
          [2, '4', 'b'],
          [3, '<b>many</b>', 'hush-hush'],
        ],
      ),
      { name: 'Convert <i>', type: 'SelectValues', fields: { meta: { name: 'amount', type: 'Integer' } } },
    ],
    { info: { name: 'lines' } },
  ),
});

/** Call in a `describe`. Gives a function that opens a page, which may throw no error and load nothing from elsewhere. */
export function useOperationsPage() {
  const newPage = useBrowser();
  return async (url, options = {}) => {
    const page = await newPage({ httpCredentials: operator, viewport: { width: 1366, height: 768 }, ...options });
    page.setDefaultTimeout(30_000);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on(
      'request',
      (request) => /^http:\/\/(127\.0\.0\.1|localhost):/.test(request.url()) || errors.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    const dialog = page.getByRole('dialog');
    return {
      page,
      dialog,
      button: (name, within = page) => within.getByRole('button', { name, exact: true }),
      region: (name) => page.getByRole('region', { name, exact: true }),
      /** The state of the run or task that the page is about. */
      state: () => page.locator('.page-head .badge').first().textContent(),
    };
  };
}

/** What axe finds wrong with a page as it is now. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate('globalThis.axe !== undefined')))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
