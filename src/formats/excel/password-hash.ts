const rotateLeft15 = (hash: number): number => ((hash >> 14) & 1) | ((hash << 1) & 0x7fff);

/** The 16-bit hash that Excel stores of a sheet's password, and of a workbook's password in Excel 95. */
export function passwordHash(password: string): number {
  if (!password) return 0;
  let hash = 0;
  for (let i = password.length - 1; i >= 0; i--) hash = rotateLeft15(hash) ^ password.charCodeAt(i);
  return rotateLeft15(hash) ^ password.length ^ 0xce4b;
}
