/** Kettle ignores case in the names of fields, steps, connections and most other things. */
export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);
