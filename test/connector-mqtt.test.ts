import mqtt from 'mqtt';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SettingsEditor } from '../src/document/settings/editor.js';
import { insertChild } from '../src/document/xml-edit.js';
import { parseDocument } from '../src/document/xml-parse.js';
import { saveDocument } from '../src/document/xml-save.js';
import { textAt } from '../src/document/xml.js';
import { encryptPassword } from '../src/project/secrets.js';
import consumerStep from '../src/steps/streaming/mqtt-consumer.js';
import { newNodeXml } from '../src/tools/edit/new-parts/new-parts.js';
import { startMosquitto } from './support/brokers.js';
import { grid, ktr, scratch } from './support/files.js';
import { HOST, PASSWORD, USER } from './support/network-servers.js';
import { relay, stallingRelay, tlsRelay } from './support/relay.js';
import { run } from './support/run.js';

let broker;
beforeAll(async () => (broker = await startMosquitto()) && undefined);
afterAll(() => broker.stop());

/** A file whose last step is an MQTT step with these properties, written as Spoon writes them. */
function fileWith(steps, type, properties, ssl = {}) {
  const login = { MQTT_SERVER: `${HOST}:${broker.port}`, USERNAME: USER, PASSWORD: encryptPassword(PASSWORD), QOS: 1 };
  const group = (name, all) =>
    `<group name="${name}">${Object.entries(all)
      .map(
        ([key, values]) =>
          `<property group="${name}" name="${key}">${[values]
            .flat()
            .map((each) => `<value>${each}</value>`)
            .join('')}</property>`,
      )
      .join('')}</group>`;
  const settings = group('', { ...login, ...properties }) + group('SSL', ssl);
  return ktr([...steps, { name: 'mqtt', type, 'step-props': 'SETTINGS' }]).replace('SETTINGS', () => settings);
}

const producer = (rows, properties, ssl = {}) =>
  fileWith([grid('in', ['topic', 'text'], rows)], 'MQTTProducer', { MESSAGE_FIELD: 'text', ...properties }, ssl);

/** Makes a session, for which the broker keeps the topic's messages. */
async function subscribe(clientId, topic) {
  const client = await mqtt.connectAsync({
    host: HOST,
    port: broker.port,
    username: USER,
    password: PASSWORD,
    clientId,
    clean: false,
  });
  await client.subscribeAsync(topic, { qos: 2 });
  await client.endAsync();
}

/** Runs a consumer until it has put out `count` rows. */
function consume(count, properties, ...more) {
  const child = ktr([{ name: 'get', type: 'RecordsFromStream' }, ...more]);
  const stop = new AbortController();
  let seen = 0;
  const onRows = (rows) => (seen += rows.length) >= count && setImmediate(() => stop.abort());
  const observers = [{ runStarted: (started) => started.parent || started.steps[0].watch({ onRows }) }];
  const batches = { TRANSFORMATION_PATH: '${DIR}/child.ktr', SUB_STEP: 'get', NUM_MESSAGES: 20, DURATION: 50 };
  const file = fileWith([], 'MQTTConsumer', { CLEAN_SESSION: 'false', ...batches, ...properties });
  return run(file, { folder: scratch({ 'child.ktr': child }), signal: stop.signal, observers });
}

test.each([0, 1, 2])('messages arrive in order, with the quality of service %i', async (QOS) => {
  const rows = Array.from({ length: 50 }, (_, i) => [`q${QOS}/${i % 2}`, `é${i}`]);
  await subscribe(`client${QOS}`, `q${QOS}/#`);
  const produce = () => run(producer(rows, { TOPIC_IN_FIELD: true, FIELD_TOPIC: 'topic', QOS }));
  // The broker keeps no message of the quality 0, so those are sent once it has confirmed the subscription.
  let sending = QOS ? produce() : undefined;
  await sending;
  const { port } = await relay(broker.port, ({ reply }) => void (reply.includes('\x90') && (sending ??= produce())));
  const properties = {
    MQTT_SERVER: `${HOST}:${port}`,
    CLIENT_ID: `client${QOS}`,
    TOPICS: [`q${QOS}/#`, 'other'],
    QOS,
    PREFETCH_COUNT: 20,
  };
  const read = await consume(50, properties);
  expect((await sending).counters.mqtt.output).toBe(50);
  expect(read.rows.mqtt, read.log).toEqual(rows.map(([topic, text]) => [text, topic]));
});

test('a sub-transformation that fails, and a cut connection, fail the consumer', async () => {
  await subscribe('failing', 'f');
  await run(producer([['', 'a']], { TOPIC: 'f' }));
  const failed = await consume(
    9,
    { CLIENT_ID: 'failing', TOPICS: 'f' },
    { name: 'sort', type: 'SortRows', fields: { field: { name: 'none' } } },
  );
  expect([failed.ok, failed.log]).toEqual([false, expect.stringContaining('The field "none"')]);

  const { port } = await relay(broker.port, ({ bytes }) => bytes > 0 && 'cut');
  expect((await consume(9, { MQTT_SERVER: `${HOST}:${port}`, CLIENT_ID: 'cut', TOPICS: 'f' })).log).toContain(
    'The connection was lost',
  );
});

test('TLS needs a trusted certificate, and the next server is tried', async () => {
  const { port, trusted } = await tlsRelay(broker.port);
  const servers = { TOPIC: 't', SERVER_URIS: `${HOST}:${broker.port};${HOST}:${port}` };
  const send = (store, ...more) =>
    run(
      producer([['', 'a']], servers, {
        USE_SSL: true,
        SSL_KEYS: ['ssl.trustStore', ...more],
        SSL_VALUES: [store, 'x'],
      }),
    );
  expect((await send('')).log).toContain('self-signed certificate');
  expect((await send(encryptPassword(trusted['javax.net.ssl.trustStore']))).ok).toBe(true);
  expect((await send('', 'ssl.keyManager')).log).toContain('"ssl.keyManager" is not supported');
});

test('a wrong password, a wildcard, a cut connection and a stop pass no row on', async () => {
  const cutting = await relay(broker.port, ({ bytes }) => bytes > 0 && 'cut');
  const { port, signal } = await stallingRelay(broker.port, 'hello');
  for (const [properties, message, options] of [
    [{ PASSWORD: 'open-wrongly' }, 'Not authorized'],
    [{ TOPIC: 'a/#' }, 'has a wildcard'],
    [{ MQTT_SERVER: `${HOST}:${cutting.port}` }, 'The connection was lost'],
    [{ MQTT_SERVER: `${HOST}:${port}` }, '', { signal }],
  ]) {
    const { ok, rows, log } = await run(producer([['', 'hello']], { TOPIC: 't', ...properties }), options);
    expect([ok, rows.mqtt, log]).toEqual([false, [], expect.stringContaining(message)]);
  }
});

test('a new step is saved with the elements that Spoon reads', () => {
  const document = parseDocument(Buffer.from('<transformation/>'), 'a.ktr');
  const step = newNodeXml('transformation', 'MQTTConsumer', consumerStep.settings);
  insertChild(document, step);
  new SettingsEditor(consumerStep.settings, [step]).set('step-props/SSL/USE_SSL/value', true);
  const saved = Buffer.from(saveDocument(document));
  expect(saved.toString()).toMatch(
    /<step-props secure="PASSWORD SSL_VALUES"><group name=""><property group="" name="TOPICS"/,
  );
  expect(saved.toString()).toMatch(
    /<group name="SSL"><property group="SSL" name="USE_SSL"><value [^>]*xs:string">true<\/value><\/property>/,
  );
  expect(textAt(parseDocument(saved, 'a.ktr'), 'step/step-props/SSL/USE_SSL/value')).toBe('true');
});
