// What the commands on tasks need, in one module, so that they load it together and only when they run.
export { History } from '../service/history/history.js';
export { execute } from '../service/processes/executor.js';
export { backfill, isDone } from '../service/tasks/backfill.js';
export { readTaskFile, taskNamed } from '../service/tasks/task-file.js';
export { historyText, runText } from '../service/history/history-text.js';
export { superviseRun } from './supervised-run.js';
export { settingsOf } from './task-settings.js';
