/** Whether a mask with two optional decimals gives a double's shortest text, as it does far sooner than `String`. */
export const isInCents = (value: number): boolean =>
  value > 0 && value < 1e7 && Math.round(value * 100) / 100 === value;
