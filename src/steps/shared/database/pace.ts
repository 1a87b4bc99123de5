import { footprintOf, onlyReads, shareTables, writesParentOf, type Footprint } from '../../../database/footprint.js';
import { stepsBefore, type Step } from '../../../sdk/index.js';
import { tableUsersAround, type TableUser } from '../table-users.js';

/**
 * How many rows a step may handle at once without another step being able to tell.
 * - `free`: any number, and it may read ahead.
 * - `queued`: those that wait in its row sets, which keep their full size.
 * - `single`: one, which it hands on before it takes the next, as in Kettle.
 */
export type Pace = 'free' | 'queued' | 'single';

/** What ties a step to another that uses the same or a related table. */
interface Tie {
  step: Step;
  other: Step;
  pace: 'queued' | 'single';
  /** While any of these has work, the step goes row by row even so. */
  rivals?: Step[];
}

const footprintFor = (user: TableUser): Promise<Footprint> => (user.footprint ??= footprintOf(user.use, user.database));

/** Whether `gate` puts out no row until `step` has ended. */
function waitsFor(gate: Step, step: Step): boolean {
  const awaited = gate.definition.waitsFor?.(gate.settings) ?? [];
  if (awaited === 'input') return stepsBefore(gate).has(step);
  return awaited
    .flatMap((name) => gate.run.copiesOf(name))
    .some((each) => each === step || stepsBefore(each).has(step));
}

/** The steps from which rows can get to `to` while `running` has not ended. */
const feedersOf = (to: Step, running: Step): Set<Step> => stepsBefore(to, (each) => waitsFor(each, running));

/** Across a mapping, the way of the rows is not followed. */
const mayFeed = (from: Step, to: Step): boolean => from.run !== to.run || feedersOf(to, from).has(from);

async function tieBetween(own: TableUser, their: TableUser): Promise<Tie | undefined> {
  if (own.step === their.step) return undefined;
  const [ours, theirs] = await Promise.all([footprintFor(own), footprintFor(their)]);
  const step = own.step;
  const other = their.step;
  const isShared = shareTables(ours, theirs);
  const isParent = writesParentOf(ours, theirs);
  const isChild = writesParentOf(theirs, ours);
  if (!isShared && !isParent && !isChild) return undefined;

  const feeds = mayFeed(step, other);
  const isFed = mayFeed(other, step);
  if (!feeds && !isFed) {
    // Rows that the other has yet to get come later in the stream than these, so hurrying keeps their order.
    const common = stepsBefore(step);
    const rivals = [other, ...feedersOf(other, step)].filter((each) => !common.has(each));
    return { step, other, pace: 'queued', rivals };
  }
  // Parents that are there sooner do their children no harm, and within one transaction no lock is waited for.
  const leads = isParent && !isChild && !isFed && ours.action !== 'delete';
  const follows = isChild && !isParent && !feeds && theirs.action !== 'delete';
  const isOneTransaction = !!own.database?.isShared && own.database.session === their.database?.session;
  return { step, other, pace: !isShared && (leads || (follows && isOneTransaction)) ? 'queued' : 'single' };
}

/** A step's own ties, and those of the steps that feed it: its batches would put more rows between those than fit in Kettle. */
async function tiesOf(step: Step, users: readonly TableUser[]): Promise<Tie[]> {
  if (users.every(({ use }) => onlyReads(use))) return [];
  // All at once, so that no step has a head start while the others still ask the catalog.
  await Promise.all(users.map(footprintFor));
  const ties: Tie[] = [];
  for (const own of users) {
    const isOwn = own.step === step;
    if (!isOwn && !(step.hasTargets && mayFeed(own.step, step))) continue;
    for (const their of users) {
      const tie = await tieBetween(own, their);
      if (tie && (isOwn || (mayFeed(step, tie.other) && !tie.rivals))) ties.push(tie);
    }
  }
  return ties;
}

const hasEnded = ({ finishedAt }: Step): boolean => finishedAt > 0;

function hasWork(step: Step): boolean {
  const hasBegun = step.counters.read > 0 || !step.inputHops.length;
  return !hasEnded(step) && ((hasBegun && !step.waiter.isWaiting) || step.inputHops.some((hop) => hop.hasBatch));
}

/** Gives what tells a step's pace for its next rows. It must be asked before the step's first statement. */
export function pacer(step: Step): () => Promise<Pace> {
  const users = tableUsersAround(step);
  let known = 1;
  let ties: Tie[] = [];
  let isTold = false;
  return async () => {
    if (users.length > known) {
      known = users.length;
      ties = await tiesOf(step, [...users]);
    }
    const binding = ties.filter((tie) => !hasEnded(tie.step) && !hasEnded(tie.other));
    const strict = binding.find(({ pace, rivals }) => pace === 'single' || rivals?.some(hasWork));
    if (strict && !isTold) step.log.basic(reasonFor(step, strict.other));
    isTold ||= !!strict;
    return strict ? 'single' : binding.length ? 'queued' : 'free';
  };
}

const reasonFor = (step: Step, other: Step): string =>
  `It keeps to Kettle's pace, since ${other.node === step.node ? 'its other copies' : `the step "${other.name}"`} may use the same or a related table.`;
