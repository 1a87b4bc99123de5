import { AMQPClient } from '@cloudamqp/amqp-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startRabbitMq } from './support/brokers.js';
import { grid, ktr } from './support/files.js';
import { HOST, PASSWORD, USER } from './support/network-servers.js';
import { relay, stallingRelay, tlsRelay } from './support/relay.js';
import { run } from './support/run.js';

let broker, client, channel;
beforeAll(async () => {
  broker = await startRabbitMq();
  client = await new AMQPClient(`amqp://${USER}:${PASSWORD}@${HOST}:${broker.port}`).connect();
  channel = await client.channel();
  await channel.confirmSelect();
}, 120_000);
afterAll(async () => {
  await client?.close();
  await broker?.stop();
});

const amqp = (mode, target, settings) => ({
  name: 'amqp',
  type: 'IC AMQP Plugin',
  host: HOST,
  port: broker.port,
  username: USER,
  password: PASSWORD,
  body_field: 'body',
  mode,
  target,
  ...settings,
});
const numbers = (count) => Array.from({ length: count }, (_, i) => String(i));
const failing = { name: 'fail', type: 'ScriptValueMod', jsScripts: { jsScript: { jsScript_script: 'throw "no"' } } };

async function queueWith(name, bodies = []) {
  await channel.queueDeclare(name);
  await Promise.all(bodies.map((body) => channel.basicPublish('', name, body)));
  return name;
}

async function drain(queue) {
  const bodies = [];
  for (let message; (message = await channel.basicGet(queue));) bodies.push(message.bodyToString());
  return bodies;
}

test('the producer declares its exchange and routes each row, and the consumer reads them back', async () => {
  const binding = {
    line: { target_value: await queueWith('orders'), target_type_value: 'queue', routing_value: 'eu.*' },
  };
  const rows = grid(
    'in',
    ['key', 'body'],
    [
      ['eu.a', 'é'],
      ['us.a', 'lost'],
      ['eu.b', null],
    ],
  );
  const declaring = { declare: true, exchtype: 'topic', binding, routing: 'key' };
  const sent = await run(ktr([rows, amqp('producer', 'shop', declaring)]));
  expect(sent.counters.amqp.output, sent.log).toBe(3);

  const uri = `amqp://${USER}:${PASSWORD}@${HOST}:${broker.port}`;
  const read = await run(ktr([amqp('consumer', 'orders', { uri, port: 1, routing: 'key', deliverytag_field: 'tag' })]));
  expect(read.rows.amqp, read.log).toEqual([
    ['é', 'eu.a', '1'],
    ['', 'eu.b', '2'],
  ]);
  expect(await drain('orders')).toEqual([]);
  expect((await run(ktr([amqp('consumer', 'orders')]))).rows.amqp).toEqual([]);
});

test.each([false, true])(
  'a consumer stops at its limit, and leaves the rest (waiting: %s)',
  async (waiting_consumer) => {
    const queue = await queueWith(`limited ${waiting_consumer}`, numbers(450));
    const { rows, log } = await run(ktr([amqp('consumer', queue, { limit: 430, waiting_consumer })]));
    expect(rows.amqp.flat(), log).toEqual(numbers(430));
    expect(await drain(queue)).toEqual(numbers(450).slice(430));
  },
);

test('a waiting consumer declares its queue, and ends when no message has come in time', async () => {
  const settings = { declare: true, waiting_consumer: true, waiting_timout: 50 };
  const { ok, rows } = await run(ktr([amqp('consumer', 'made', settings)]));
  expect([ok, rows.amqp]).toEqual([true, []]);
  expect((await channel.queueDeclare('made', { passive: true })).messageCount).toBe(0);
});

test('a transactional step takes effect only if the whole run succeeds', async () => {
  const queue = await queueWith('careful');
  const binding = { line: { target_value: queue, target_type_value: 'queue' } };
  const producing = [
    grid('in', ['body'], [['a'], ['b']]),
    amqp('producer', 'care', { transactional: true, declare: true, binding }),
  ];
  expect((await run(ktr([...producing, failing]))).ok).toBe(false);
  expect(await drain(queue)).toEqual([]);
  await run(ktr(producing));

  const consuming = amqp('consumer', queue, { transactional: true });
  expect((await run(ktr([consuming, failing]))).ok).toBe(false);
  expect((await run(ktr([amqp('consumer', queue, { requeue: true })]))).rows.amqp).toEqual([['a'], ['b']]);
  expect((await run(ktr([consuming]))).rows.amqp).toEqual([['a'], ['b']]);
  expect(await drain(queue)).toEqual([]);
});

test.each([false, true])('other steps acknowledge and reject messages (transactional: %s)', async (transactional) => {
  const queue = await queueWith(`judged ${transactional}`, ['good', 'bad', 'undecided']);
  const deciding = {
    ack_stepname: 'good',
    ack_deliverytag_field: 'tag',
    reject_stepname: 'bad',
    reject_deliverytag_field: 'tag',
  };
  const cases = { case: ['good', 'bad'].map((value) => ({ value, target_step: value })) };
  const steps = [
    amqp('consumer', queue, { deliverytag_field: 'tag', transactional, ...deciding }),
    { name: 'judge', type: 'SwitchCase', fieldname: 'body', case_value_type: 'String', cases },
    ...['good', 'bad'].map((name) => ({ name, type: 'Dummy' })),
  ];
  const { counters, log } = await run(
    ktr(steps, {
      hops: [
        ['amqp', 'judge'],
        ['judge', 'good'],
        ['judge', 'bad'],
      ],
    }),
  );
  expect(counters.amqp.rejected, log).toBe(1);
  expect(await drain(queue)).toEqual(['undecided']);
});

test('TLS needs a trusted certificate', async () => {
  const { port, trusted } = await tlsRelay(broker.port);
  const file = ktr([amqp('consumer', await queueWith('private', ['a']), { port, usessl: true })]);
  expect((await run(file)).log).toContain('self-signed certificate');
  expect((await run(file, { properties: trusted })).rows.amqp).toEqual([['a']]);
});

test('a wrong password, a missing exchange, a cut connection and a stop lose no message', async () => {
  const queue = await queueWith('kept', numbers(100));
  const refused = await run(ktr([amqp('consumer', queue, { password: 'open-wrongly' })]));
  expect(refused.log).toContain('ACCESS_REFUSED');
  expect(refused.log).not.toContain('wrongly');

  const lost = await run(ktr([grid('in', ['body'], [['a']]), amqp('producer', 'nowhere')]));
  expect([lost.ok, lost.rows.amqp]).toEqual([false, []]);
  expect(lost.log).toContain("no exchange 'nowhere'");

  const cutting = await relay(broker.port, ({ bytes }) => bytes > 2000 && 'cut');
  expect((await run(ktr([amqp('consumer', queue, { port: cutting.port })]))).ok).toBe(false);
  const { port, signal } = await stallingRelay(broker.port, queue);
  expect((await run(ktr([amqp('consumer', queue, { port })]), { signal })).result.stopped).toBe(true);
  await expect.poll(async () => (await channel.queueDeclare(queue, { passive: true })).messageCount).toBe(100);
});
