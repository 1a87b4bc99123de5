import type { Binary } from 'mongodb';

/** The subtypes of binary data that hold a UUID. */
export const LEGACY_UUID = 3;
const STANDARD_UUID = 4;

/** Java's driver stores each half of a legacy UUID backwards. */
export const swappedHalves = (bytes: Uint8Array): Buffer => Buffer.from(bytes).swap64();

/** The text of binary data that is a UUID. */
export function uuidIn(binary: Binary): string | undefined {
  const bytes = binary.value();
  if (bytes.length !== 16 || (binary.sub_type !== LEGACY_UUID && binary.sub_type !== STANDARD_UUID)) return undefined;
  const ordered = binary.sub_type === LEGACY_UUID ? swappedHalves(bytes) : Buffer.from(bytes);
  return ordered.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
