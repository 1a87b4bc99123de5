import { choice, group, integer, isStop, type EntryContext, type Setting } from '../../../sdk/index.js';
import { messageOf } from '../../../values/errors.js';

const conditions = ['success_if_no_errors', 'success_when_at_least', 'success_if_errors_less'] as const;

export interface SuccessRule {
  condition: (typeof conditions)[number];
  limit: number;
}

export const successRule = (
  limitTag: string,
  labels = { condition: 'Success on', limit: 'Limit files' },
  /** What the entry's files call the first condition. */
  noErrors = 'success_if_no_errors',
): Setting<SuccessRule> =>
  group(
    '',
    {
      condition: choice('success_condition', conditions, {
        label: labels.condition,
        otherwise: 'success_if_no_errors',
        about: 'The entry succeeds if nothing fails, if enough items succeed, or if few enough fail.',
        synonyms: noErrors === conditions[0] ? undefined : [noErrors],
        suggestions: [noErrors, ...conditions.slice(1)],
        choiceLabels: {
          [noErrors]: 'No errors',
          success_when_at_least: 'At least this many files',
          success_if_errors_less: 'Fewer errors than this',
        },
      }),
      limit: integer(limitTag, {
        label: labels.limit,
        default: 10,
        about: 'The number of successes or errors that the condition compares with.',
      }),
    },
    { label: 'Success' },
  );

/**
 * Counts the items that an entry handles and those that fail, and decides the entry's outcome from that. Without a
 * rule, all items are tried, and any error fails the entry.
 */
export class ItemCounter {
  done = 0;
  errors = 0;
  /** Whether the rule was broken while there were still items left. */
  stoppedEarly = false;

  constructor(
    private readonly context: Pick<EntryContext<unknown>, 'name' | 'log' | 'result' | 'signal'>,
    private readonly rule?: SuccessRule,
  ) {}

  /** Works through items until the rule is broken. An error in one item is logged and counted. */
  async each<T>(items: Iterable<T> | AsyncIterable<T>, work: (item: T) => unknown): Promise<void> {
    const { name, log, signal, result } = this.context;
    for await (const item of items) {
      signal.throwIfAborted();
      this.stoppedEarly ||= this.#isRuleBroken;
      if (this.stoppedEarly) return;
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

  get #isRuleBroken(): boolean {
    if (!this.rule || !this.errors || this.rule.condition === 'success_when_at_least') return false;
    return this.rule.condition === 'success_if_no_errors' || this.errors >= this.rule.limit;
  }
}
