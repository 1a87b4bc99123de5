// What the commands on tasks need, in one module, so that they load it together and only when they run.
export { History } from '../operations/history/history.js';
export { execute } from '../operations/processes/executor.js';
export { backfill, isDone } from '../operations/tasks/backfill.js';
export { readTaskFile, taskNamed } from '../operations/tasks/task-file.js';
export { historyText, runText } from '../report/history-text.js';
export { superviseRun } from './supervised-run.js';
export { settingsOf } from './task-settings.js';
