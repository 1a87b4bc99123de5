import { archiveOf } from './archive-provider.js';
import { mappedPath, normalizeName } from './names.js';
import { remoteSchemeOf, remoteSchemes } from './remote-names.js';

/** The optional packages that it takes to reach a file. A name that is mapped to a local folder needs none. */
export function packagesOfFile(name: string): readonly string[] {
  const normalized = normalizeName(archiveOf(name) ?? name);
  const scheme = remoteSchemeOf(normalized);
  return scheme && mappedPath(normalized) === undefined ? remoteSchemes[scheme] : [];
}
