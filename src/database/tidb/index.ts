// Before 7.6, a rollback does not undo LOAD DATA, so rows are only ever inserted.
export { compatible as default } from '../mysql/compatible.js';
