import { paceLimitsOf, type PaceLimit, type TableUser } from '../../planner/pace.js';
import type { PlannedStep } from '../../planner/planned-step.js';
import type { Pace } from '../../sdk/streams.js';
import type { StepCopy, StepHost } from '../step-copy.js';

const stepsOf = (whole: StepHost): StepCopy[] => [whole, ...whole.parts].flatMap(({ steps }) => steps);

/** A step that runs a program, or runs another file by itself, may use any table. The steps of a mapping speak for themselves. */
const leavesWorkToOthers = ({ planned, hasPart }: StepCopy): boolean =>
  !hasPart && planned.effects.some(({ kind }) => kind === 'child' || kind === 'program');

/** The steps of a transformation and of its mappings that have connected. The list only grows. */
export const connectedUsers = ({ whole }: StepHost): TableUser[] => whole.shared('table users', () => []);

function hasWork(step: StepCopy): boolean {
  const hasBegun = step.counters.read > 0 || !step.inputHops.length;
  return !step.finishedAt && ((hasBegun && !step.waiter.isWaiting) || step.inputHops.some((hop) => hop.hasBatch));
}

/** Tells a step's pace for its next rows, from the planner's limits and from which steps are still at work. */
export class Pacer {
  #knownUsers = 0;
  #limits: PaceLimit[] = [];
  #copies = new Map<PlannedStep, StepCopy>();
  #isLogged = false;

  constructor(private readonly step: StepCopy) {}

  /** It must be asked before the step's first statement. */
  async pace(): Promise<Pace> {
    const connected = connectedUsers(this.step.run);
    if (connected.length > this.#knownUsers) await this.#findLimits(connected);
    if (!this.#limits.length) return 'free';

    const copyOf = (planned: PlannedStep): StepCopy => this.#copies.get(planned) as StepCopy;
    const binding = this.#limits.filter(({ step, other }) => !copyOf(step).finishedAt && !copyOf(other).finishedAt);
    const strict = binding.find(({ pace, rivals }) => pace === 'single' || rivals?.map(copyOf).some(hasWork));
    if (!strict) return binding.length ? 'queued' : 'free';
    this.#logReason(copyOf(strict.other));
    return 'single';
  }

  async #findLimits(connected: readonly TableUser[]): Promise<void> {
    this.#knownUsers = connected.length;
    const steps = stepsOf(this.step.run.whole);
    const executors = steps
      .filter(leavesWorkToOthers)
      .map(({ planned }): TableUser => ({ step: planned, use: 'any table' }));
    const users = [...connected, ...executors];
    if (users.length < 2) return;
    this.#copies = new Map(steps.map((copy) => [copy.planned, copy]));
    this.#limits = await paceLimitsOf(this.step.planned, users);
  }

  #logReason(other: StepCopy): void {
    if (this.#isLogged) return;
    this.#isLogged = true;
    const who = other.node === this.step.node ? 'its other copies' : `the step "${other.name}"`;
    this.step.log.basic(`It keeps to Kettle's pace, since ${who} may use the same or a related table.`);
  }
}
