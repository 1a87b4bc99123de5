export { check, type CheckOptions } from './check/check.js';
export type { CheckedFile, CheckReport, Finding, Status } from './check/findings.js';
export { defineEntry, type EntryDefinition, type EntryRole } from './engine/define-entry.js';
export { defineStep, type StepDefinition } from './engine/define-step.js';
export type { RunObserver } from './engine/execution.js';
export type { LogLevel, LogLine } from './engine/log.js';
export * as settings from './engine/settings.js';
export { FileError, UnsupportedError } from './model/errors.js';
export type { ProjectOptions } from './operations/project.js';
export type { RowInput, RowObject } from './operations/rows.js';
export {
  RefusedError,
  runFile as run,
  type Progress,
  type RunFileOptions as RunOptions,
  type RunReport,
} from './operations/run-file.js';
export type { EntryStatistics, StepStatistics } from './operations/statistics.js';
export { Decimal } from './values/decimal.js';
export { field, type Field } from './values/field.js';
export { Layout } from './values/layout.js';
export { ValueError, type Row, type Value, type ValueType } from './values/value.js';
