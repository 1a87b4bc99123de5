/** Kettle's log levels, from the quietest to the most detailed. */
export const logLevels = ['Nothing', 'Error', 'Minimal', 'Basic', 'Detailed', 'Debug', 'Rowlevel'] as const;
export type LogLevel = (typeof logLevels)[number];
