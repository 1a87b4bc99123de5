// In a file without imports, the bundler writes these in as literals.
export const SECOND = 1000;
export const MINUTE = 60_000;
export const HOUR = 3_600_000;
export const DAY = 86_400_000;

/** Stands for the offset of a day near a change of the clocks. No zone has this offset. */
export const UNSTEADY = 536_870_912;
