import { choice, group, integer, isStop, type EntryContext, type Setting } from '../../../sdk/index.js';
import { messageOf } from '../../../values/errors.js';

const conditions = ['success_if_no_errors', 'success_when_at_least', 'success_if_errors_less'] as const;

export interface SuccessRule {
  condition: (typeof conditions)[number];
  limit: number;
}

export const successRule = (limitTag: string): Setting<SuccessRule> =>
  group('', {
    condition: choice('success_condition', conditions, { otherwise: 'success_if_no_errors' }),
    limit: integer(limitTag, { default: 10 }),
  });

/** Counts what an entry gets done and what fails, and decides from that. Without a rule, it tries all and any error fails it. */
export class Tally {
  done = 0;
  errors = 0;
  /** Whether the rule was broken while items were left. */
  gaveUp = false;

  constructor(
    private readonly context: Pick<EntryContext<unknown>, 'name' | 'log' | 'result' | 'signal'>,
    private readonly rule?: SuccessRule,
  ) {}

  /** Works through items until the rule is broken. An item that throws is logged and counted as an error. */
  async each<T>(items: Iterable<T> | AsyncIterable<T>, work: (item: T) => unknown): Promise<void> {
    const { name, log, signal, result } = this.context;
    for await (const item of items) {
      signal.throwIfAborted();
      this.gaveUp ||= this.#isBroken;
      if (this.gaveUp) return;
      try {
        await work(item);
      } catch (error) {
        if (isStop(error)) throw error;
        log.error(messageOf(error));
        result.failure = { step: name, message: messageOf(error) };
        this.errors++;
      }
    }
  }

  /** Puts the error count in the result, and gives the outcome. */
  outcome(): boolean {
    const { condition, limit = 0 } = this.rule ?? {};
    this.context.result.counters.errors = this.errors;
    if (condition === 'success_when_at_least') return this.done >= limit;
    return this.errors <= (condition === 'success_if_errors_less' ? limit : 0);
  }

  get #isBroken(): boolean {
    if (!this.rule || !this.errors || this.rule.condition === 'success_when_at_least') return false;
    return this.rule.condition === 'success_if_no_errors' || this.errors >= this.rule.limit;
  }
}
