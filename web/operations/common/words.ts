const DAY_MILLIS = 86_400_000;

export const count = (amount: number): string => amount.toLocaleString('en');

export const plural = (amount: number, noun: string): string => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (seconds < 10) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export const addDays = (date: string, days: number): string =>
  new Date(Date.parse(date) + days * DAY_MILLIS).toISOString().slice(0, 10);

export const monthOf = (date: string): string =>
  new Date(date).toLocaleString('en', { month: 'short', timeZone: 'UTC' });

export const rangeOf = (from: string, to: string): string => (from === to ? from : `${from} to ${to}`);
