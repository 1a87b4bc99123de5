export { check, type CheckOptions } from './tools/check/check.js';
export { type CheckedFile, type CheckReport } from './tools/check/report.js';
export { diff, type DiffOptions, type FileChange } from './tools/diff/diff.js';
export type { LineageGraph } from './tools/lineage/graph.js';
export type { LineageOptions, LineageReport } from './tools/lineage/lineage.js';
export { lineage } from './tools/lineage/on-demand.js';
export { type Finding, type Status } from './planner/findings/finding.js';
export { defineEntry, type EntryDefinition, type EntryRole } from './sdk/define-entry.js';
export { defineStep, type StepDefinition } from './sdk/define-step.js';
export { type RunObserver } from './sdk/run.js';
export type { LogLevel, LogLine } from './sdk/log.js';
export * as settings from './sdk/plugin-settings.js';
export { plan, type PlanOptions, type StepPlan } from './tools/plan.js';
export {
  readsFile,
  readsUrl,
  runsProgram,
  runsSql,
  usesTable,
  writesFile,
  writesUrl,
  type Effect,
} from './sdk/effects.js';
export { choosesRows, fromSettings, rowForRow, type FieldFlow } from './sdk/field-flow.js';
export type { Step } from './sdk/step.js';
export { FileError, UnsupportedError } from './values/errors.js';
export type { SettingsEditor } from './document/settings/editor.js';
export { load, type KettleFile } from './tools/run/kettle-file.js';
export type { ProjectOptions } from './tools/run/project.js';
export type { RowInput, RowObject } from './tools/run/rows.js';
export {
  RefusedError,
  runFile as run,
  type Progress,
  type RunFileOptions as RunOptions,
  type RunReport,
} from './tools/run/run-file.js';
export type { EntryStatistics, StepStatistics } from './tools/run/statistics.js';
export { Decimal } from './values/decimal.js';
export { field, materialized, type Field } from './values/field.js';
export { Layout } from './values/layout.js';
export { ValueError, type Row, type Value, type ValueType } from './values/value.js';
