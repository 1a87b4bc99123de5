// Temporary: callers are moving to the new paths.
export * from './process/log-flow.js';
