// Decodes bytes to text. A call into Node costs more than decoding a short text here.

/** A reusable array for each length of text that is decoded here. */
const codesByLength = Array.from({ length: 24 }, (_, length) => Array.from({ length }, () => 0));

export function latin1Text(bytes: Buffer, start: number, end: number): string {
  if (end - start >= codesByLength.length) return bytes.toString('latin1', start, end);
  const codes = codesByLength[end - start];
  for (let i = 0; i < codes.length; i++) codes[i] = bytes[start + i];
  return String.fromCharCode(...codes);
}

export function utf16Text(bytes: Buffer, start: number, end: number): string {
  if (end - start >= 2 * codesByLength.length) return bytes.toString('utf16le', start, end);
  const codes = codesByLength[(end - start) >> 1];
  for (let i = 0; i < codes.length; i++) codes[i] = bytes[start + 2 * i] | (bytes[start + 2 * i + 1] << 8);
  return String.fromCharCode(...codes);
}

const units = new Uint16Array(codesByLength.length);

/** The UTF-16 unit of a well-formed sequence of two or three bytes, or -1. */
export function unitAt(bytes: Buffer, at: number, end: number): number {
  const first = bytes[at];
  if (first < 0xc2 || at + (first < 0xe0 ? 2 : 3) > end || bytes[at + 1] >> 6 !== 2) return -1;
  if (first < 0xe0) return ((first & 0x1f) << 6) | (bytes[at + 1] & 0x3f);
  const unit = ((first - 0xe0) << 12) | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f);
  return bytes[at + 2] >> 6 === 2 && unit >= 0x800 && unit <= 0xffff && unit >> 11 !== 0x1b ? unit : -1;
}

export function utf8Text(bytes: Buffer, start: number, end: number): string {
  let count = 0;
  for (let at = start; at < end; count++) {
    const unit = bytes[at] < 0x80 ? bytes[at] : unitAt(bytes, at, end);
    if (unit < 0 || count === units.length - 1 || end - at > 3 * units.length)
      return bytes.toString('utf8', start, end);
    units[count] = unit;
    at += unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
  }
  const codes = codesByLength[count];
  for (let i = 0; i < count; i++) codes[i] = units[i];
  return String.fromCharCode(...codes);
}
