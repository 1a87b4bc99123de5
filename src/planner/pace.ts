import type { Database } from '../database/database.js';
import {
  footprintOf,
  onlyReads,
  shareTables,
  writesParentOf,
  type Footprint,
  type TableUse,
} from '../database/footprint.js';
import type { ConnectionDefinition } from '../document/connection.js';
import type { Effect } from '../sdk/effects.js';
import { stepsBefore } from '../sdk/graph.js';
import { sameName } from '../values/names.js';
import type { PlannedStep } from './planned-step.js';

/** A step copy that goes to a database while rows flow, so that what it finds there depends on when it goes. */
export interface TableUser {
  step: PlannedStep;
  use: TableUse;
  /** It is missing where the step leaves the work to a file or program that it runs. */
  database?: Database;
  footprint?: Promise<Footprint>;
}

/** A limit on a step's pace, which holds while it and another step that uses the same or a related table both run. */
export interface PaceLimit {
  step: PlannedStep;
  other: PlannedStep;
  pace: 'queued' | 'single';
  /** While any of these steps has work, the limit is `single` all the same. */
  rivals?: PlannedStep[];
}

type DatabaseEffect = Extract<Effect, { connection: ConnectionDefinition }>;

function useOf(effect: DatabaseEffect, hasErrorHop: boolean): TableUse {
  if (effect.kind === 'sql') return effect.sql === undefined ? 'any table' : { sql: effect.sql };
  const { schema, table } = effect;
  // With an error hop, a step goes on after a refused row, so what the table holds already matters to it.
  const action = effect.action === 'insert' && hasErrorHop ? 'update' : effect.action;
  return table ? { action, schema, table } : 'any table';
}

/** What a step does on a connection while rows flow. If its effects do not name the connection, it may do anything. */
export function tableUsesOf({ effects, facts }: PlannedStep, { name }: ConnectionDefinition): TableUse[] {
  const declared = effects.filter(
    (effect): effect is DatabaseEffect => 'connection' in effect && effect.connection.name === name,
  );
  if (!declared.length) return ['any table'];
  return declared
    .filter((effect) => !(effect.kind === 'sql' && effect.once))
    .map((effect) => useOf(effect, facts.errorPolicy !== undefined));
}

const footprintFor = (user: TableUser): Promise<Footprint> => (user.footprint ??= footprintOf(user.use, user.database));

/** Whether `gate` puts out no row until `step` has ended. */
function waitsFor(gate: PlannedStep, step: PlannedStep): boolean {
  const awaited = gate.facts.type.waitsFor?.(gate.facts.settings) ?? [];
  if (awaited === 'input') return stepsBefore(gate).has(step);
  return gate.plan
    .filter((each) => awaited.some((name) => sameName(name, each.name)))
    .some((each) => each === step || stepsBefore(each).has(step));
}

/** The steps from which rows can get to `to` while `running` has not ended. */
const feedersOf = (to: PlannedStep, running: PlannedStep): Set<PlannedStep> =>
  stepsBefore(to, (each) => waitsFor(each, running));

/** Rows are not followed into or out of a mapping, so any step there may feed any other. */
const mayFeed = (from: PlannedStep, to: PlannedStep): boolean => from.plan !== to.plan || feedersOf(to, from).has(from);

async function limitBetween(own: TableUser, their: TableUser): Promise<PaceLimit | undefined> {
  const step = own.step;
  const other = their.step;
  if (step === other) return undefined;

  const [ours, theirs] = await Promise.all([footprintFor(own), footprintFor(their)]);
  const isShared = shareTables(ours, theirs);
  const isParent = writesParentOf(ours, theirs);
  const isChild = writesParentOf(theirs, ours);
  if (!isShared && !isParent && !isChild) return undefined;

  const feeds = mayFeed(step, other);
  const isFed = mayFeed(other, step);
  if (!feeds && !isFed) {
    // Rows that the other step has yet to get come later in the stream than these, so hurrying keeps their order.
    const common = stepsBefore(step);
    const rivals = [other, ...feedersOf(other, step)].filter((each) => !common.has(each));
    return { step, other, pace: 'queued', rivals };
  }

  // Parent rows that are written sooner do their children no harm, and within one transaction no lock is waited for.
  const leads = isParent && !isChild && !isFed && ours.action !== 'delete';
  const follows = isChild && !isParent && !feeds && theirs.action !== 'delete';
  const isOneTransaction = !!own.database?.isShared && own.database.session === their.database?.session;
  return { step, other, pace: !isShared && (leads || (follows && isOneTransaction)) ? 'queued' : 'single' };
}

/**
 * A step's own limits, and those between a step before it and a step after it. Its batches would put more rows between
 * those two than fit there in Kettle.
 */
export async function paceLimitsOf(step: PlannedStep, users: readonly TableUser[]): Promise<PaceLimit[]> {
  if (users.every(({ use }) => onlyReads(use))) return [];
  // All footprints are asked for at once, so that no step has a head start while the others still wait for the catalog.
  await Promise.all(users.map(footprintFor));

  const limits: PaceLimit[] = [];
  for (const own of users) {
    const isOwn = own.step === step;
    if (!isOwn && !(step.mainRoutes.length && mayFeed(own.step, step))) continue;
    for (const their of users) {
      const limit = await limitBetween(own, their);
      if (limit && (isOwn || (mayFeed(step, limit.other) && !limit.rivals))) limits.push(limit);
    }
  }
  return limits;
}
