// Kafka's steps, on librdkafka's mock cluster. kcat, which is built on that library, is the other client.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Kafka, logLevel } from 'kafkajs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { check, run as runFile } from '../src/index.js';
import { loginIn } from '../src/io/network/kafka/options.js';
import { preview } from '../src/tools/preview.js';
import { useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { HOST } from './support/network-servers.js';
import { relay, stallingRelay } from './support/relay.js';
import { run } from './support/run.js';
import { createServerHome } from './support/server-process.js';

let home, kill, port;
beforeAll(async () => {
  home = await createServerHome('kcat');
  // The address is a placeholder, which the mock cluster replaces with its own.
  const command = ['kcat', '-b', `${HOST}:${home.port}`, '-X', 'test.mock.num.brokers=1', '-C', '-t', 'idle'];
  kill = await home.launch({
    command,
    ready: 'Reached end',
    onReady: (log) => (port = Number(/with [\d.]+:(\d+)/.exec(log)[1])),
  });
});
afterAll(async () => {
  await kill();
  home.remove();
});

const kcat = async (...args) => (await home.run('kcat', ['-b', `${HOST}:${port}`, '-q', ...args])).stdout;
const contentOf = async (topic, format = '%k=%s') =>
  (await kcat('-C', '-t', topic, '-e', '-Z', '-X', 'fetch.wait.max.ms=10', '-f', `${format}\n`))
    .split('\n')
    .filter(Boolean);
async function publish(topic, lines, ...args) {
  const file = path.join(home.folder, `${topic}.txt`);
  writeFileSync(file, Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from('\n')])));
  await kcat('-P', '-t', topic, '-K', '=', ...args, '-l', file);
}

/** Options and fields have attributes, which `ktr` cannot write. */
const withOptions = (source, options = {}, more = '') =>
  source.replace(/(?<=<type>Kafka\w+<\/type>)/, () => {
    const all = Object.entries({ 'ssl.key.password': '', 'retry.backoff.ms': 5, ...options });
    return `${more}<advancedConfig>${all.map(([name, value]) => `<option property="${name}" value='${value}'/>`).join('')}</advancedConfig>`;
  });
const producer = (topic, settings = {}) => ({
  name: 'send',
  type: 'KafkaProducerOutput',
  directBootstrapServers: `${HOST}:${port}`,
  topic,
  keyField: 'key',
  messageField: 'message',
  ...settings,
});
const pairs = (rows) => grid('in', ['key', 'message'], rows);

/** A relay that gives out its own port as the broker's, so that all connections go through it. */
async function brokerRelay(isCut) {
  const bytesOf = (number) => HOST + String.fromCharCode(0, 0, number >> 8, number & 0xff);
  const own = await relay(port, (seen) =>
    isCut(seen)
      ? 'cut'
      : Buffer.from(
          seen.reply.replaceAll(bytesOf(port), () => bytesOf(own.port)),
          'latin1',
        ),
  );
  return `${HOST}:${own.port}`;
}

test("the producer sends each key to the partition that Java's client chooses", async () => {
  const rows = Array.from({ length: 20 }, (_, i) => [`k${i}`, `é${i}`]);
  const { counters } = await run(
    withOptions(ktr([pairs(rows), producer('ours')]), { 'compression.type': 'gzip', 'max.request.size': 200 }),
  );
  expect(counters.send).toMatchObject({ output: 20, written: 20 });
  await publish(
    'theirs',
    rows.map((row) => row.join('=')),
    '-X',
    'partitioner=murmur2',
  );
  const [ours, theirs] = await Promise.all(['ours', 'theirs'].map((topic) => contentOf(topic, '%p %o %k %s')));
  expect(ours).toHaveLength(20);
  expect(ours.sort()).toEqual(theirs.sort());
});

test('the producer sends an Integer as eight bytes, and null as null', async () => {
  await run(
    ktr([
      grid(
        'in',
        ['key', 'message:Integer'],
        [
          ['', 0x41424344],
          ['gone', null],
        ],
      ),
      producer('typed'),
    ]),
  );
  expect((await contentOf('typed')).sort()).toEqual(['NULL=\0\0\0\0ABCD', 'gone=NULL']);
});

test('the producer passes no row on if its message is not confirmed, and ends at a stop', async () => {
  const directBootstrapServers = await brokerRelay(({ sent }) => sent.includes('precious'));
  const cut = await run(
    withOptions(ktr([pairs([['a', 'precious']]), producer('cut', { directBootstrapServers })]), { retries: 1 }),
  );
  expect([cut.ok, cut.rows.send]).toEqual([false, []]);
  expect(cut.log).toContain('Closed connection');

  const stalled = await stallingRelay(port, 'samovar');
  const steps = [pairs([['a', 'b']]), producer('cut', { directBootstrapServers: `${HOST}:${stalled.port}` })];
  expect((await run(withOptions(ktr(steps)), { signal: stalled.signal })).result.stopped).toBe(true);
});

test('a login that the broker does not take fails the step, and its password is not shown', async () => {
  const jaas =
    'org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" password="open \\"sesame";';
  expect(loginIn({ 'sasl.jaas.config': jaas })).toEqual({ username: 'ann', password: 'open "sesame' });
  const options = {
    'security.protocol': 'SASL_PLAINTEXT',
    'sasl.mechanism': 'PLAIN',
    'sasl.jaas.config': jaas,
    retries: 0,
  };
  const { ok, log } = await run(withOptions(ktr([pairs([['a', 'b']]), producer('secure')]), options));
  expect([ok, log.includes('sesame'), await contentOf('secure')]).toEqual([false, false, []]);
});

const stream = { name: 'records', type: 'RecordsFromStream' };
const abortAfter = (row_threshold, abort_option) => ({ name: 'abort', type: 'Abort', row_threshold, abort_option });

/** Runs a consumer with its own group, and gives its rows and the offset that the group has committed in partition 0. */
async function consume(topic, subSteps, { settings = {}, options = {}, fields = '', stopsAt = Infinity } = {}) {
  const stop = new AbortController();
  const consumer = {
    name: 'consume',
    type: 'KafkaConsumerInput',
    directBootstrapServers: `${HOST}:${port}`,
    topic,
    consumerGroup: topic,
    transformationPath: '${Internal.Entry.Current.Directory}/sub.ktr',
    batchSize: 2,
    batchDuration: 0,
    SUB_STEP: 'records',
    ...settings,
  };
  const all = { 'auto.offset.reset': 'earliest', 'fetch.max.wait.ms': 50, ...options };
  const folder = scratch({
    'main.ktr': withOptions(ktr([consumer]), all, fields),
    'sub.ktr': ktr([stream, ...subSteps]),
  });
  const rows = [];
  const onRows = (batch) => rows.push(...batch) >= stopsAt && stop.abort();
  const observer = { runStarted: (started) => started.parent || started.steps[0].watch({ onRows }) };
  const result = await runFile(path.join(folder, 'main.ktr'), { signal: stop.signal, observer });

  const admin = new Kafka({ brokers: [`${HOST}:${port}`], logLevel: logLevel.NOTHING }).admin();
  const [{ partitions }] = await admin.fetchOffsets({ groupId: topic, topics: [topic] });
  await admin.disconnect();
  return { rows, result, committed: Number(partitions.find(({ partition }) => partition === 0).offset), folder };
}

// The mock cluster takes three seconds to form a group, so these consumers run side by side.
test('the consumer commits a batch only after its sub-transformation has succeeded', async () => {
  const lines = ['a=1', 'b=2', 'c=3', 'd=x', 'e=5'];
  const filled = async (topic, ...args) => (await publish(topic, lines, '-p', '0', ...args)) ?? topic;
  const toInteger = { name: 'parse', type: 'SelectValues', fields: { meta: { name: 'Message', type: 'Integer' } } };
  const fields =
    '<OutputField kafkaName="key" type="String">id</OutputField><OutputField kafkaName="timestamp" type="Integer"/>';
  let cuts = 0;
  const directBootstrapServers = await brokerRelay(({ reply }) => reply.includes('e\x025') && !cuts++);

  const [timed, failed, failedFirst, stopped, aborted, mistyped, invalid, partial, cut, ...compressed] =
    await Promise.all([
      consume(await filled('timed'), [], { settings: { batchDuration: 100 }, fields, stopsAt: 5 }),
      consume(await filled('failed'), [toInteger]),
      consume(await filled('first'), [abortAfter(0, 'ABORT_WITH_ERROR')]),
      consume(await filled('stopped'), [abortAfter(0, 'SAFE_STOP')]),
      consume(await filled('aborted'), [abortAfter(0, 'ABORT')]),
      consume(await filled('mistyped'), [], {
        fields: '<OutputField kafkaName="message" type="Integer">n</OutputField>',
      }),
      publish('invalid', [Buffer.from('a=caf\xe9', 'latin1')], '-p', '0').then(() =>
        consume('invalid', [], { settings: { batchSize: 1 } }),
      ),
      publish('partial', Array(5000).fill('a=1'), '-p', '0').then(() =>
        consume('partial', [abortAfter(0, 'SAFE_STOP')], { settings: { batchSize: 5000 } }),
      ),
      consume(await filled('lost'), [], {
        settings: { directBootstrapServers, batchSize: 5 },
        options: { 'session.timeout.ms': 3500 },
        stopsAt: 5,
      }),
      ...['snappy', 'lz4', 'zstd'].map(async (codec) => {
        await publish(codec, [`a=${codec.repeat(100)}`], '-p', '0', '-z', codec);
        return consume(codec, [], { settings: { batchSize: 1 }, stopsAt: 1 });
      }),
    ]);

  expect(timed.rows).toEqual(lines.map((line, offset) => [...line.split('='), 'timed', 0, offset]));
  expect(timed.committed).toBe(5);
  expect([failed.rows.length, failed.committed]).toEqual([2, 2]);
  expect(failed.result.failure.message).toContain('failed in its step "parse"');
  expect([failedFirst.rows, failedFirst.committed]).toEqual([[], 0]);
  expect([stopped.result.failure, stopped.rows.length, stopped.committed]).toEqual([undefined, 2, 2]);
  expect(aborted.committed).toBe(0);
  expect(mistyped.result.failure.message).toContain('offset 0 of mistyped, partition 0, cannot be read');
  expect([invalid.result.failure.message, invalid.committed]).toEqual([expect.stringContaining('not valid UTF-8'), 0]);
  expect([partial.rows.length < 5000, partial.committed]).toEqual([true, 0]);
  expect([cuts > 1, cut.rows.map(([key]) => key).join(''), cut.committed]).toEqual([true, 'abcde', 5]);
  expect(compressed.map(({ rows }) => rows[0]?.[1])).toEqual(
    ['snappy', 'lz4', 'zstd'].map((codec) => codec.repeat(100)),
  );
  expect((await preview(path.join(failed.folder, 'main.ktr'), 'consume', { limit: 1 })).rows).toEqual([]);
});

test.each([
  [{ connectionType: 'CLUSTER' }, {}, 'A named Hadoop cluster'],
  [{}, { 'partitioner.class': 'com.example.Mine' }, 'The Kafka option "partitioner.class"'],
  [{}, { 'sasl.mechanism': 'GSSAPI' }, 'The value "GSSAPI" of the Kafka option "sasl.mechanism"'],
])('check refuses %j %j', async (settings, options, subject) => {
  const { files } = await check(
    scratch({ 'a.ktr': withOptions(ktr([pairs([]), producer('any', settings)]), options) }),
  );
  expect(files[0].findings).toContainEqual(expect.objectContaining({ code: 'unsupported-setting', subject }));
});

const database = useDatabases('postgresql');

test('the example sends each change of a table, and sends it again after a failure', async () => {
  const example = (name) => path.resolve(import.meta.dirname, '../examples', name);
  const scripts = ['source.sql', 'publication.sql'].map((name) =>
    readFileSync(example(`sync-change-capture/${name}`), 'utf8'),
  );
  const source = await database(
    `${scripts.join('')} INSERT INTO orders VALUES (1, 'NEW', 5.5, NULL), (2, 'NEW', 1, NULL)`,
  );
  const connections = { source: source.url, state: (await database('SELECT 1')).url };
  const send = (KAFKA_SERVERS, signal = undefined) =>
    runFile(example('change-capture-kafka/publish.ktr'), { connections, parameters: { KAFKA_SERVERS }, signal });

  expect((await send(`${HOST}:${port}`)).failure).toBeUndefined();
  await source.sql(`UPDATE orders SET status = 'PAID' WHERE order_id = 1; DELETE FROM orders WHERE order_id = 2`);
  const stalled = await stallingRelay(port, 'samovar');
  await send(`${HOST}:${stalled.port}`, stalled.signal);
  expect((await send(`${HOST}:${port}`)).failure).toBeUndefined();

  const messages = await contentOf('orders', '%s');
  const changes = messages
    .map((text) => JSON.parse(text).order[0])
    .map(({ order_id, change }) => `${order_id} ${change}`);
  expect(changes.sort()).toEqual(['1 changed', '1 changed', '2 changed', '2 deleted']);
  expect(readFileSync(example('change-capture-kafka/README.md'), 'utf8')).toContain(
    messages.find((text) => text.includes('PAID')),
  );
});
