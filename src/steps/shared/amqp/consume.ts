import { setTimeout as sleep } from 'node:timers/promises';
import type { AMQPChannel, AMQPMessage, AmqpSession } from '../../../io/network/amqp.js';
import type { Step } from '../../../sdk/index.js';
import type { AmqpSettings } from './settings.js';

const BATCH_MESSAGES = 200;
const MAX_PREFETCH = 65_535;
/** While it waits, it looks this often whether messages have come, and whether the run wants any more. */
const POLL_MILLIS = 10;

type Take = (channel: AMQPChannel, most: number) => Promise<AMQPMessage[]>;

const getter =
  (queue: string): Take =>
  async (channel, most) => {
    const messages: AMQPMessage[] = [];
    while (messages.length < most) {
      const message = await channel.basicGet(queue, { noAck: false });
      if (!message) break;
      messages.push(message);
    }
    return messages;
  };

async function subscribe(channel: AMQPChannel, { target, prefetch, limit }: AmqpSettings): Promise<Take> {
  const arrived: AMQPMessage[] = [];
  // Without a prefetch count, the broker would send the whole queue at once.
  await channel.prefetch(prefetch || (limit > MAX_PREFETCH ? 0 : Math.max(limit, 1)));
  await channel.basicConsume(target, { noAck: false }, (message) => void arrived.push(message));
  return (_, most) => Promise.resolve(arrived.splice(0, most));
}

/** A queue's messages in batches, up to the limit. It ends when none is there or, if the step waits, none has come in time. */
export async function* messagesOf(
  settings: AmqpSettings,
  session: AmqpSession,
  step: Step,
): AsyncGenerator<AMQPMessage[]> {
  const { target, limit, waits, waitMillis } = settings;
  const take = waits ? await session.use(step.signal, (channel) => subscribe(channel, settings)) : getter(target);
  let lastArrival = performance.now();
  // As in Kettle, the limit is tested after each message.
  for (let left = Math.max(limit, 1); left > 0;) {
    const batch = await session.use(step.signal, (channel) => take(channel, Math.min(left, BATCH_MESSAGES)));
    if (batch.length) {
      left -= batch.length;
      yield batch;
      lastArrival = performance.now();
    } else if (waits && performance.now() - lastArrival < waitMillis) {
      await step.idle(sleep(POLL_MILLIS));
      await step.flush();
    } else {
      return;
    }
  }
}
