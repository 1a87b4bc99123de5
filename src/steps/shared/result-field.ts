export function requireResultName(name: string): void {
  if (!name) throw new Error('The result field has no name.');
}
