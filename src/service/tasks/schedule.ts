import { Cron } from 'croner';
import { repointed } from '../../document/connection.js';
import { reachableEntries } from '../../document/job.js';
import { readSettings } from '../../document/settings.js';
import { nextStart, timerSettings } from '../../entries/shared/control/timer.js';
import { Variables } from '../../project/variables.js';
import { Workspace } from '../../project/workspace.js';
import { messageOf } from '../../values/errors.js';
import { DAY, HOUR, zoneNamed, type Zone } from '../../values/zone.js';
import type { Task } from './task.js';

/** Returns the first instant after the given one at which a task is due, or Infinity. */
export type Schedule = (after: number) => number;

/** A task with several schedules is due at the times of each. */
export function scheduleOf({ name, file, schedule: patterns = [], zone }: Task): Schedule | undefined {
  if (!patterns.length) return undefined;
  try {
    const schedules = patterns.map((pattern) =>
      pattern === 'start' ? startTimer(file, zoneNamed(zone)) : cronSchedule(pattern, zoneNamed(zone)),
    );
    return (after) => Math.min(...schedules.map((schedule) => schedule(after)));
  } catch (error) {
    throw new Error(`The schedule of ${name} is wrong: ${messageOf(error)}`, { cause: error });
  }
}

function startTimer(file: string, zone: Zone): Schedule {
  const [start] = reachableEntries(new Workspace().load(file, 'job')).keys();
  const scope = { variables: new Variables(), connection: (name: string) => repointed(name, '') };
  const timer = readSettings(timerSettings, start.xml, scope);
  if (nextStart(timer, 0, zone) <= 0) throw new Error('Its Start entry has no timer.');
  return (after) => nextStart(timer, after, zone);
}

/** An upper bound for a daylight saving shift. */
const LARGEST_SHIFT = 3 * HOUR;

/**
 * A pattern of five fields is Unix cron, and one of six or seven is Quartz. A time of day fires once, even if a
 * daylight saving change skips or repeats it. An hourly pattern fires in every hour that really passes.
 */
export function cronSchedule(pattern: string, zone: Zone): Schedule {
  const fields = pattern.trim().split(/\s+/);
  if (!/^@[a-z]+$/.test(pattern) && fields.length < 5) throw new Error(`"${pattern}" needs five to seven fields.`);
  const isQuartz = fields.length > 5;
  const cron = new Cron(pattern, { utcOffset: 0, alternativeWeekdays: isQuartz, sloppyRanges: true });
  const isHourly = pattern === '@hourly' || /^(\*|0-23|[*0]\/1)$/.test(fields[isQuartz ? 2 : 1] ?? '');
  const nextWall = (wall: number): number => cron.nextRun(new Date(wall))?.getTime() ?? Infinity;

  return (after) => {
    let best = Infinity;
    const lowestOffset = Math.min(...[-LARGEST_SHIFT, 0, LARGEST_SHIFT].map((away) => zone.offsetAt(after + away)));
    for (let wall = nextWall(after + lowestOffset); wall < Infinity; wall = nextWall(wall)) {
      const readings = [-DAY, DAY].map((away) => wall - zone.offsetAt(wall + away));
      if (Math.min(...readings) >= best) break;
      const real = readings.filter((instant) => zone.toWall(instant) === wall);
      const instants = isHourly ? real : [real[0] ?? readings[0]];
      best = Math.min(best, ...instants.filter((instant) => instant > after));
    }
    return best;
  };
}
