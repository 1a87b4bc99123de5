// Gives each run its own zone, locale, system properties, path mappings, clock and random numbers.
import { AsyncLocalStorage } from 'node:async_hooks';
import { platform, Platform, setPlatformFinder, type PlatformSettings } from '../../values/platform.js';
import { adoptZone, isProcessZone } from './process-zone.js';

/** Following runs through promises slows every promise a little, so the storage is enabled only while a run uses it. */
const storage = new AsyncLocalStorage<Platform>();
let activeRuns = 0;
let isOnlyRun = false;

/** For a process that does one run and ends. That run sets the platform and the zone of the process, which costs nothing. */
export function dedicateProcessToOneRun(): void {
  isOnlyRun = true;
}

function enter<T>(settings: PlatformSettings, work: () => T): T {
  activeRuns++;
  setPlatformFinder(() => storage.getStore());
  const hasOwnZone = !isProcessZone(settings.properties['user.timezone']);
  return storage.run(new Platform({ ...settings, hasOwnZone }), work);
}

function leave(): void {
  if (--activeRuns) return;
  setPlatformFinder(undefined);
  storage.disable();
}

/** Does some work, and all that it starts, under platform settings. Work that overlaps it may have other settings. */
export async function withPlatform<T>(settings: PlatformSettings, work: () => Promise<T>): Promise<T> {
  if (isOnlyRun) {
    platform.configure(settings);
    adoptZone();
    return work();
  }
  try {
    return await enter(settings, work);
  } finally {
    leave();
  }
}

/** The same, for work that is finished when it returns. */
export function withPlatformSync<T>(settings: PlatformSettings, work: () => T): T {
  try {
    return enter(settings, work);
  } finally {
    leave();
  }
}
