import { quotedText } from '../sql/script-format.js';

export function zoneSql(zone: string): string {
  // POSIX counts offsets westward, and Java eastward.
  return `SET TIME ZONE ${quotedText(zone.replace(/^GMT([+-])/, (_, sign) => (sign === '+' ? 'GMT-' : 'GMT+')))}`;
}
