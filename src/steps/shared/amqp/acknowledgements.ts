// Tells the broker which messages are done with.
import type { AMQPChannel, AmqpSession } from '../../../io/network/amqp.js';
import type { Step } from '../../../sdk/index.js';
import { ValueError } from '../../../values/value.js';
import type { AmqpSettings } from './settings.js';

type Verdict = (channel: AMQPChannel) => Promise<void>;

/** Verdicts on messages. In a transactional step, they wait for `send` at the end of the run. */
export class Acknowledgements {
  #waiting: Verdict[] = [];
  /** Whether other steps decide on each message. */
  readonly #isByOthers: boolean;

  constructor(
    private readonly settings: AmqpSettings,
    private readonly session: AmqpSession,
    private readonly step: Step,
  ) {
    const { acknowledger, rejecter } = settings;
    this.#isByOthers = Boolean(acknowledger.step || rejecter.step);
    this.#watch(acknowledger, (tag) => this.#waiting.push((channel) => channel.basicAck(tag)));
    this.#watch(rejecter, (tag) => {
      step.counters.rejected++;
      this.#waiting.push((channel) => channel.basicNack(tag, false));
    });
  }

  /** Notes that the rows of all messages up to this one have been handed on. */
  async handedOn(tag: number): Promise<void> {
    const { isTransactional, requeues } = this.settings;
    if (this.#isByOthers || (requeues && !isTransactional)) return;
    this.#waiting = [(channel) => channel.basicAck(tag, true)];
    if (!isTransactional) await this.send();
  }

  async send(): Promise<void> {
    const verdicts = this.#waiting.splice(0);
    if (!verdicts.length) return;
    await this.session.use(this.step.run.undoing, async (channel) => {
      await Promise.all(verdicts.map((verdict) => verdict(channel)));
      // A verdict gets no answer, so this request shows that the broker has taken them.
      await channel.prefetch(this.settings.prefetch);
    });
  }

  #watch({ step: name, field }: AmqpSettings['acknowledger'], decide: (tag: number) => unknown): void {
    if (!name) return;
    const copies = this.step.run.copiesOf(name);
    if (!copies.length) throw new Error(`There is no step "${name}" to confirm the messages.`);
    for (const copy of copies) {
      copy.watch({
        onRows(rows, layout) {
          for (const tag of rows.map(layout.find(field).readerAs('Integer'))) {
            if (tag === null) throw new ValueError(`The field "${field}" holds no delivery tag.`, field);
            decide(Number(tag));
          }
        },
        ready: () => (this.settings.isTransactional ? Promise.resolve() : this.send()),
      });
    }
  }
}
