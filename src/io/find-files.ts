import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';

/** The given files, and those under the given folders whose names match, in order. Hidden folders and node_modules are left out. */
export function findFiles(paths: readonly string[], pattern: RegExp): string[] {
  const under = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true })
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((item) => {
        const file = path.join(folder, item.name);
        if (item.isDirectory()) return item.name.startsWith('.') || item.name === 'node_modules' ? [] : under(file);
        return pattern.test(item.name) ? [file] : [];
      });
  const found = paths.flatMap((given) => {
    const stats = statSync(given, { throwIfNoEntry: false });
    if (!stats) throw new Error(`There is no file or folder ${given}.`);
    return stats.isDirectory() ? under(path.resolve(given)) : [path.resolve(given)];
  });
  return [...new Set(found)];
}
