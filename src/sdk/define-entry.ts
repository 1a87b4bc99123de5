import type { Schema, SettingsOf } from '../document/settings.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { CheckContext } from './check-context.js';
import type { Effect } from './effects.js';
import type { Log } from './log.js';
import type { Packages } from './packages.js';
import type { Result, ResultFile } from './result.js';
import type { Job } from './run.js';

export interface EntryContext<Settings> {
  name: string;
  settings: Settings;
  /** A copy of the previous entry's result, to change into this one's. */
  result: Result;
  /** A copy of the job's variables. To set one for later entries, use `job.variables`. */
  variables: Variables;
  log: Log;
  /** The files that the run can name. */
  files: FileSystem;
  job: Job;
  /** Fires when the job is stopped. */
  signal: AbortSignal;
  addResultFile: (path: string, type?: ResultFile['type'], comment?: string) => void;
}

/**
 * What an entry is for. That tells a job which has recovered from a failure from one which has only reported it.
 * - `work` moves or changes data, so its success on the way from a red hop is a recovery.
 * - `support` reports, waits, checks or steers, and recovers nothing.
 * - `condition` recovers nothing either, and its false outcome is an answer, not a failure, unless it throws.
 * - `job` counts as whatever the job that it runs has done.
 */
export type EntryRole = 'work' | 'support' | 'condition' | 'job';

/** A condition's "no", where Kettle logs and counts that as an error. */
export class ConditionNotMet extends Error {}

/** A job entry type. */
export interface EntryDefinition<S extends Schema = Schema> {
  type: string;
  /** Its name in Spoon's palette. */
  name?: string;
  summary: string;
  /** Where it gives another result than Kettle on purpose, a sentence each, for the docs and for `check`. */
  differences?: readonly string[];
  settings: S;
  /** By default, `work`. */
  role?: EntryRole;
  /** The files, tables, servers and programs that it uses. */
  effects?(settings: SettingsOf<S>, variables: Variables): Effect[];
  /** The variables that its settings give values to. */
  sets?(settings: SettingsOf<S>): readonly { name: string; value: string }[];
  /** The properties file from which it sets more of them. */
  setsFrom?(settings: SettingsOf<S>): string;
  /** The optional packages that it loads with `importOptional`. Its own module must load without them. */
  packages?: Packages<SettingsOf<S>>;
  /** Sees the previous entry's error count, which is otherwise set to zero first. */
  keepsErrors?: boolean;
  /** Only its unconditional hops are followed. */
  neverEvaluates?: boolean;
  /** Throws for settings that cannot run. It reads nothing outside them, since `check` calls it too. */
  verify?(settings: SettingsOf<S>): void;
  /** For the planner: throws as the run would. It may read files, and changes nothing. */
  check?(context: CheckContext<SettingsOf<S>>): void | Promise<void>;
  /** Gives the entry's outcome. Throwing logs the error, counts it, and makes the outcome false. */
  run(context: EntryContext<SettingsOf<S>>): boolean | Promise<boolean>;
}

/** Declares a job entry, inferring its settings' type from the schema. */
export function defineEntry<S extends Schema>(definition: EntryDefinition<S>): EntryDefinition {
  return definition;
}
