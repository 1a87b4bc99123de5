// Every kind of setting. The library exports this module as `settings`.
export type * from './settings/get-fields.js';
export * from './settings/modifiers.js';
export { readSettings } from './settings/read.js';
export * from './settings/scalars.js';
export type * from './settings/setting.js';
export * from './settings/structures.js';
