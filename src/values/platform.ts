import { randomSource } from './random.js';

/** What a JVM holds once for all its runs: system properties, the default zone and locale, and the clock. */
export interface PlatformSettings {
  /** -D options and kettle.properties. */
  properties: Record<string, string>;
  /** Path prefixes to replace, such as `C:\data` by `./data`. */
  pathMappings?: { from: string; to: string }[];
  /** The servers that get mail and HTTP requests in place of those that the files name. */
  endpoints?: Record<string, string>;
  /** Whether an unmapped `D:/data` is a relative path outside Windows, as it is to Kettle. Otherwise it is an error. */
  takesDrivesAsFolders?: boolean;
  /** Epoch milliseconds at which the clock stands still. */
  frozenAt?: number;
  /** Makes the random numbers the same in every run. */
  seed?: number;
  /** The process is not in the zone `user.timezone`, so the local time of a JavaScript `Date` is not the run's. */
  hasOwnZone?: boolean;
}

/** Kettle's reading of text as a Boolean. */
export const isYes = (text: string): boolean => /^(y|yes|true|1)$/i.test(text);

/** The platform of one run. */
export class Platform {
  readonly emptyIsNull: boolean;
  readonly random: () => number;
  /** Ends the run, so that no failure hop, error hop or script can catch a refusal and go on. */
  onRefusal: ((error: Error) => void) | undefined;

  constructor(readonly settings: PlatformSettings) {
    this.emptyIsNull = !isYes((settings.properties.KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL ?? '').trim());
    this.random = randomSource(settings.seed);
  }
}

let threadPlatform = new Platform({ properties: {} });
let findRunPlatform: (() => Platform | undefined) | undefined;

const current = (): Platform => findRunPlatform?.() ?? threadPlatform;

/** Sets the platform of all code on this thread that is not part of a run with its own. */
export function setThreadPlatform(given: Platform): void {
  threadPlatform = given;
}

/** Lets runs overlap: `find` gives the platform of the run that is executing. A command has one run, and needs none. */
export function setPlatformFinder(find: (() => Platform | undefined) | undefined): void {
  findRunPlatform = find;
}

/** The platform of the run that is executing. Read it when a step is set up, and do not keep the result in a module. */
export const platform = {
  get settings(): PlatformSettings {
    return current().settings;
  },

  /** Whether an empty string counts as null. */
  get emptyIsNull(): boolean {
    return current().emptyIsNull;
  },

  /** Gives the thread a new platform. */
  configure(settings: PlatformSettings): void {
    setThreadPlatform(new Platform(settings));
  },

  /** A system property, or '' when it is not set. */
  property: (name: string): string => current().settings.properties[name] ?? '',

  isOn: (name: string): boolean => isYes(platform.property(name).trim()),

  onRefusal(listener: Platform['onRefusal']): void {
    current().onRefusal = listener;
  },

  /** Stops the run, because one of samovar's own settings cannot take effect. */
  refuse(message: string): never {
    const error = new Error(message);
    current().onRefusal?.(error);
    throw error;
  },

  now: (): number => current().settings.frozenAt ?? Date.now(),

  /** A number from 0 up to 1. Without a seed it is unpredictable, so it may be used for identifiers. */
  random: (): number => current().random(),
};

/** For a module's cache that depends on the zone, the locale or a property: makes the value once for each platform. */
export function perPlatform<T extends object>(make: () => T): () => T {
  const values = new WeakMap<Platform, T>();
  let last: { platform: Platform; value: T } | undefined;
  return () => {
    const wanted = current();
    if (last?.platform !== wanted) {
      last = { platform: wanted, value: values.get(wanted) ?? make() };
      values.set(wanted, last.value);
    }
    return last.value;
  };
}

/** A setting that may be given as a system property, or else as an environment variable. */
export const propertyOrEnvironment = (name: string): string | undefined => platform.property(name) || process.env[name];
