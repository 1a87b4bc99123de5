import { archiveOf } from './archive-provider.js';
import { mappedPath, normalizeName, schemeOf } from './names.js';

/** The optional packages of each URL scheme that has any. */
const packagesByScheme = new Map<string, readonly string[]>([]);

/** The optional packages that it takes to reach a file. A name that is mapped to a local folder needs none. */
export function packagesOfFile(name: string): readonly string[] {
  const normalized = normalizeName(archiveOf(name) ?? name);
  if (mappedPath(normalized) !== undefined) return [];
  return packagesByScheme.get(schemeOf(normalized)?.toLowerCase() ?? '') ?? [];
}
