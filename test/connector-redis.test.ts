import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startRedis } from './support/database-servers.js';
import { grid, ktr } from './support/files.js';
import { HOST } from './support/network-servers.js';
import { relay, stallingRelay } from './support/relay.js';
import { run } from './support/run.js';

let server, client;
beforeAll(async () => {
  server = await startRedis('');
  client = new Redis({ host: HOST, port: server.port, db: 2 });
});
afterAll(async () => {
  client.disconnect();
  await server.stop();
});

const redis = (type, settings) => ({ name: type, type, hostname: HOST, port: server.port, base: 2, ...settings });
const byField = { keyFieldCheck: 'true', keyFieldCombo: 'key' };
const get = (settings) => redis('RedisInput', { valueField: 'value', ...settings });

test('rows set and get keys of the chosen database', async () => {
  const pairs = grid(
    'in',
    ['key', 'n:Number:0.00'],
    [
      ['é', '1.00'],
      ['b', '2.00'],
      ['é', '3.50'],
    ],
  );
  const fromField = { valueFieldCheck: 'true', valueFieldCombo: 'n', pipelineSize: 100 };
  const written = await run(ktr([pairs, redis('RedisOutput', { ...byField, ...fromField })]));
  expect(written.rows.RedisOutput, written.log).toHaveLength(3);
  expect(await client.mget('é', 'b')).toEqual(['3.50', '2.00']);

  const keys = grid(
    'in',
    ['key', 'value:Integer'],
    [
      ['é', 1],
      ['none', 2],
    ],
  );
  expect((await run(ktr([keys, get(byField)]))).rows.RedisInput).toEqual([
    ['é', '3.50'],
    ['none', null],
  ]);
});

test('a step with a fixed key works once without any input', async () => {
  await run(ktr([redis('RedisOutput', { key: 'fixed', value: 'x' })]));
  expect((await run(ktr([get({ key: 'fixed' })]))).rows.RedisInput).toEqual([['x']]);
  expect((await run(ktr([grid('in', ['key'], []), get(byField)]))).rows.RedisInput).toEqual([]);
});

test('a null key, a key of another type, a missing database, a cut connection and a stop end the step', async () => {
  await client.lpush('list', 'a');
  const cutting = await relay(server.port, ({ sent }) => sent.includes('fixed') && 'cut');
  for (const [steps, message] of [
    [[grid('in', ['key'], [[null]]), get(byField)], 'The field "key" is null'],
    [[get({ key: 'list' })], 'The key "list" cannot be read: WRONGTYPE'],
    [[get({ key: 'fixed', base: 99 })], 'DB index is out of range'],
    [[get({ key: 'fixed', port: cutting.port })], 'Connection is closed'],
    [[get({ keyfield: 'key' })], 'another Redis plugin'],
  ]) {
    const { ok, log } = await run(ktr(steps));
    expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
  }
  const { port, signal } = await stallingRelay(server.port, 'fixed');
  expect((await run(ktr([get({ key: 'fixed', port })]), { signal })).result.stopped).toBe(true);
});

test('a server that wants a password says so', async () => {
  const guarded = await startRedis();
  const { log } = await run(ktr([get({ key: 'a', port: guarded.port })])).finally(guarded.stop);
  expect(log).toContain('NOAUTH');
});
