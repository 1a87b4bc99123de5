// Temporary: callers are moving to the new paths.
export {
  cleanUpAtExit as clearAtExit,
  cleanUpNow as clearAway,
  cleanUpEvenIfKilled as clearEvenIfKilled,
} from './process/clean-up.js';
export { newTemporaryFolder } from './local-files.js';
