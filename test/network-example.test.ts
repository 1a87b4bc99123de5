import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { scratch } from './support/files.js';
import {
  attachmentsOf,
  certificate,
  HOST,
  mailServer,
  PASSWORD,
  sftpServer,
  USER,
  webServer,
} from './support/network-servers.js';
import { run } from './support/run.js';

const STOCK = 'sku,quantity,price\nkettle,3,19.90\nsamovar,1,240.00\n';

async function dailyFeed(stock: string | undefined, { status = 200, folder = scratch() } = {}) {
  cpSync(path.resolve(import.meta.dirname, '../examples/daily-feed'), folder, { recursive: true });
  const { tls, trusted } = certificate();
  const sftp = await sftpServer({ [`outgoing/${stock ? 'stock' : 'other'}.csv`]: stock ?? '' });
  const shop = await webServer((_, response) => response.writeHead(status).end('{"id":7}'), tls);
  const smtp = await mailServer(tls);
  const parameters = {
    ...{ SFTP_HOST: HOST, SFTP_PORT: String(sftp.port), SFTP_USER: USER, SFTP_PASSWORD: PASSWORD },
    ...{ SMTP_HOST: HOST, SMTP_PORT: String(smtp.port), SMTP_USER: USER, SMTP_PASSWORD: PASSWORD },
    ...{ MAIL_FROM: 'etl@a.test', MAIL_TO: 'sales@a.test', ALERT_TO: 'ops@a.test' },
    ...{ API_URL: `${shop.url}/loaded`, API_TOKEN: 'token-1234', WORK_FOLDER: `${folder}/work` },
  };
  const properties = { ...trusted, 'user.home': folder };
  const outcome = await run(readFileSync(`${folder}/daily-feed.kjb`, 'utf8'), { folder, parameters, properties });
  return { ...outcome, requests: shop.requests, messages: smtp.messages };
}

function stockIn(folder: string) {
  const database = new DatabaseSync(`${folder}/work/feed.db`);
  const rows = database.prepare('SELECT sku, quantity, price FROM stock ORDER BY sku').all().map(Object.values);
  database.close();
  return rows;
}

test('the daily feed loads the file, tells the shop and mails a summary', async () => {
  const { ok, folder, requests, messages, log } = await dailyFeed(STOCK);
  expect(ok, log).toBe(true);
  expect(stockIn(folder)).toEqual([
    ['kettle', 3, 19.9],
    ['samovar', 1, 240],
  ]);
  expect(requests).toMatchObject([{ url: '/loaded?rows=2', headers: { authorization: 'Bearer token-1234' } }]);
  expect(messages).toMatchObject([
    { to: ['sales@a.test'], secure: true, text: expect.stringContaining('2 rows loaded') },
  ]);
  expect(attachmentsOf(messages[0])).toEqual({ 'receipt.json': Buffer.from('{"id":7}') });
  expect(log).not.toMatch(/token-1234|open-sesame/);
});

test.each([
  ['File arrived', undefined, 200],
  ['Load', 'sku,quantity,price\ncup,1,2\npot,many,2\n', 200],
  ['Tell the shop', STOCK, 500],
])('a failure of "%s" mails an alert, aborts and keeps the stock', async (entry, stock, status) => {
  const { folder } = await dailyFeed(STOCK);
  const { ok, entries, messages } = await dailyFeed(stock, { status, folder });
  expect([ok, ...entries.slice(-3)]).toEqual([false, [entry, false], ['Mail alert', true], ['Abort', false]]);
  expect(messages).toMatchObject([{ to: ['ops@a.test'], text: expect.stringContaining('Daily feed FAILED') }]);
  expect(stockIn(folder)).toHaveLength(2);
});
