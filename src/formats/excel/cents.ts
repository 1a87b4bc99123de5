/**
 * Whether a number is positive and has at most two decimals. The mask `0.##` then gives the same text as `String`, and
 * is much faster.
 */
export const isInCents = (value: number): boolean =>
  value > 0 && value < 1e7 && Math.round(value * 100) / 100 === value;
