import { randomSource } from './random.js';

/** What a JVM holds once for all its runs: system properties, the default zone and locale, and the clock. */
export interface PlatformSettings {
  /** -D options and kettle.properties. */
  properties: Record<string, string>;
  /** Path prefixes to replace, such as `C:\data` by `./data`. */
  pathMappings?: { from: string; to: string }[];
  /** Whether an unmapped `D:/data` is a relative path off Windows, as it is to Kettle. Otherwise it is an error. */
  takesDrivesAsFolders?: boolean;
  /** Epoch milliseconds at which the clock stands still. */
  frozenAt?: number;
  /** Makes the random numbers the same in every run. */
  seed?: number;
}

class Platform {
  settings: PlatformSettings = { properties: {} };
  /** Read per value, so it is not looked up each time. */
  emptyIsNull = true;
  /** A number from 0 up to 1. Without a seed it cannot be foreseen, so it may serve for identifiers. */
  random = randomSource();

  configure(settings: PlatformSettings): void {
    this.settings = settings;
    this.random = randomSource(settings.seed);
    this.emptyIsNull = !this.isOn('KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL');
  }

  /** A system property, or '' when it is not set. */
  property(name: string): string {
    return this.settings.properties[name] ?? '';
  }

  isOn(name: string): boolean {
    return isYes(this.property(name).trim());
  }

  now(): number {
    return this.settings.frozenAt ?? Date.now();
  }
}

export const platform = new Platform();

/** Kettle's reading of text as a Boolean. */
export const isYes = (text: string): boolean => /^(y|yes|true|1)$/i.test(text);
