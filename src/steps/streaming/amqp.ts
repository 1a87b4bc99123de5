import type { AMQPChannel, AmqpSession } from '../../io/network/amqp.js';
import { certificateDifference } from '../../io/network/trust.js';
import { importOptional } from '../../io/optional-packages.js';
import { defineStep, writesUrl, type Processor, type StepContext } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { field, type Field } from '../../values/field.js';
import { nullRow } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { Acknowledgements } from '../shared/amqp/acknowledgements.js';
import { messagesOf } from '../shared/amqp/consume.js';
import { amqpSettings, brokerUrl, targetUrl, verifyAmqp, type AmqpSettings } from '../shared/amqp/settings.js';
import { fieldDecoder, invalidTextDifference } from '../shared/network/decoding.js';
import { bodyReader, nativeTextReader } from '../shared/network/message-body.js';

const packages = ['@cloudamqp/amqp-client'];

type Context = StepContext<AmqpSettings, { session: AmqpSession; acknowledgements?: Acknowledgements }>;

function addedFields({ mode, bodyField, routingField, tagField }: AmqpSettings): Field[] {
  const all = [field(bodyField, 'String'), field(routingField, 'String'), field(tagField, 'Integer')];
  return mode === 'consumer' ? all.filter(({ name }) => name) : [];
}

async function setUpChannel(channel: AMQPChannel, settings: AmqpSettings): Promise<void> {
  const { mode, target, declares, isDurable: durable, autoDeletes: autoDelete, isExclusive: exclusive } = settings;
  if (mode === 'producer') await (settings.isTransactional ? channel.txSelect() : channel.confirmSelect());
  if (!declares) return;
  if (mode === 'consumer') await channel.queueDeclare(target, { durable, autoDelete, exclusive });
  else await channel.exchangeDeclare(target, settings.exchangeType, { durable, autoDelete });
  for (const { other, kind, key } of settings.bindings) {
    if (mode === 'consumer') await channel.queueBind(target, other, key);
    else if (kind === 'queue') await channel.queueBind(other, target, key);
    else await channel.exchangeBind(other, target, key);
  }
}

function producer({ settings: { target, bodyField, routingField }, input, started, step }: Context): Processor {
  const bodyOf = bodyReader(input.find(bodyField));
  const keyOf = routingField ? nativeTextReader(input.find(routingField)) : (): string => '';
  return {
    async batch(rows) {
      const messages = rows.map((row) => ({ key: keyOf(row), body: bodyOf(row) }));
      await started.session.use(step.run.undoing, (channel) =>
        Promise.all(messages.map(({ key, body }) => channel.basicPublish(target, key, body))),
      );
      step.counters.output += rows.length;
      for (const row of rows) step.put(row);
    },
  };
}

function consumer({ settings, input, started: { session, acknowledgements }, step }: Context): Processor {
  const decode = fieldDecoder(step, input.size);
  const utf8 = charsetNamed('UTF-8');
  return {
    async run() {
      await step.input.hasRows();
      step.input.discard();
      for await (const messages of messagesOf(settings, session, step)) {
        step.counters.input += messages.length;
        await step.send(
          messages.map(({ body, routingKey, deliveryTag }) => [
            ...nullRow(input.size),
            decode(body ?? Buffer.alloc(0), utf8),
            ...(settings.routingField ? [routingKey] : []),
            ...(settings.tagField ? [deliveryTag] : []),
          ]),
        );
        await acknowledgements?.handedOn(messages[messages.length - 1].deliveryTag);
      }
    },
  };
}

export default defineStep<typeof amqpSettings, Context['started']>({
  type: 'IC AMQP Plugin',
  name: 'IC AMQP',
  kind: 'transform',
  summary: 'Publishes a message to an AMQP 0-9-1 exchange for each row, or makes a row of each message in a queue.',
  differences: [
    certificateDifference,
    invalidTextDifference,
    'A message that the broker does not confirm, and a commit that fails, fail the run. Kettle only logs a failed commit.',
    'The acknowledge and reject steps confirm a message when they put out its row, and not as soon as they read it.',
  ],
  settings: amqpSettings,
  packages,
  // Reading a message takes it from its queue.
  effects: (settings) => [writesUrl(targetUrl(settings))],
  flow: (settings) =>
    settings.mode === 'producer'
      ? { reads: [settings.bodyField, settings.routingField], decides: [] }
      : { makes: namesOf(addedFields(settings)).map((name) => ({ name, from: [] })), decides: [] },
  verify: verifyAmqp,
  checkFields({ settings: { mode, bodyField, routingField }, input }) {
    if (mode === 'producer') for (const name of [bodyField, routingField]) if (name) input.find(name);
  },
  async start({ settings, step }) {
    const { AmqpSession } = await importOptional(packages, () => import('../../io/network/amqp.js'));
    const { run } = step;
    const session = new AmqpSession(brokerUrl(settings));
    const acknowledgements = settings.mode === 'consumer' ? new Acknowledgements(settings, session, step) : undefined;
    run.afterFinish(async ({ counters }) => {
      try {
        if (run.state !== 'running' || counters.errors) return;
        if (acknowledgements) await acknowledgements.send();
        else if (settings.isTransactional) await session.use(run.undoing, (channel) => channel.txCommit());
      } finally {
        await session.close();
      }
    });
    await session.use(step.signal, (channel) => setUpChannel(channel, settings));
    return { session, acknowledgements };
  },
  layout: ({ settings, input }) => input.add(...addedFields(settings)),
  create: (context) => (context.settings.mode === 'consumer' ? consumer(context) : producer(context)),
});
