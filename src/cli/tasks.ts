// This module gathers what the task commands need, so that they load it in one chunk and only when they run.
export { History } from '../service/history/history.js';
export { compareRuns } from '../service/history/compare-runs.js';
export { comparisonText } from '../service/history/comparison-text.js';
export { testAlerts } from '../service/alerts/test-alerts.js';
export { readTaskFile, taskNamed } from '../service/tasks/task-file.js';
export { historyText, runText } from '../service/history/history-text.js';
export { superviseRun } from './supervised-run.js';
export { settingsOf } from './task-settings.js';
