// Leads the paths of steps and entries into the mirror.
import path from 'node:path';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { normalizeName, schemeOf } from '../../io/file-system/names.js';
import { referencesIn } from '../../project/variables.js';
import type { Effect } from '../../sdk/effects.js';
import { attempt } from '../../values/errors.js';
import { isWithin } from '../test/sandbox.js';
import type { Mirror } from './mirror.js';
import type { PartReading } from './survey.js';

type FileEffect = Extract<Effect, { kind: 'file' }>;

const fileEffectsIn = (effects: readonly Effect[]): FileEffect[] => effects.filter((effect) => effect.kind === 'file');

/** What is written there ends with the run. */
const isFleeting = (name: string): boolean =>
  /^\/dev\/(null|stdout|stderr)$/.test(name) || schemeOf(normalizeName(name))?.toLowerCase() === 'ram';

/** The local path for a name, with the slash that it may end in. It is undefined if a variable decides where it starts. */
function localPathOf(name: string, files: FileSystem): string | undefined {
  if (isFleeting(name) || /^(\$\{|%%)/.test(name)) return undefined;
  const local = attempt(() => files.localPath(name));
  return local && /[\\/]$/.test(name) ? path.join(local, path.sep) : local;
}

/** The start of a path, as far as it is known before the run. */
const knownStart = (local: string): string => local.split(/\*|\$\{|%%/)[0];

/** The places that a step or entry changes. */
export const writtenPlaces = ({ effects }: PartReading, files: FileSystem): string[] =>
  fileEffectsIn(effects).flatMap(({ action, name, pattern }) => {
    const local = action === 'write' && localPathOf(knownStart(name ?? pattern ?? ''), files);
    return local || [];
  });

/**
 * Writes out the paths of a step or entry in full, because Kettle knows no path mappings, and starts relative paths at its
 * install folder. Those that the run may change lead into the mirror.
 */
export function rewritePaths({ used, effects }: PartReading, files: FileSystem, mirror: Mirror): void {
  const names = fileEffectsIn(effects).flatMap(({ name, pattern }) => name ?? pattern ?? []);
  for (const { setting, value, holder } of used) {
    if (setting.kind !== 'path' || typeof value !== 'string' || !value) continue;
    // Some of these settings may hold a field or a program instead.
    const isFile = setting.isOutput || names.some((name) => name.startsWith(value.replace(/\.\w+$/, '')));
    const local = isFile ? localPathOf(value, files) : undefined;
    if (!local) continue;
    const isMirrored = setting.isOutput || mirror.overlaps(knownStart(local));
    if (isMirrored) mirror.add(knownStart(local));
    setting.write?.(holder, isMirrored ? mirror.pathOf(local) : local);
  }
}

/** A sentence for each write of a rewritten step or entry that may still land outside the mirror. */
export function strayWrites({ effects }: PartReading, files: FileSystem, mirror: Mirror): string[] {
  return fileEffectsIn(effects).flatMap(({ action, name, pattern }) => {
    const written = name ?? pattern;
    if (action === 'read' || (written && isFleeting(written))) return [];
    if (!written) return 'Only the run knows which file it writes.';
    const [unknown] = referencesIn(written);
    if (unknown) return `A file that it writes depends on ${unknown}, which is not known before the run.`;
    const local = localPathOf(written, files);
    const isMirrored = local && path.isAbsolute(written) && isWithin(local, mirror.root);
    return isMirrored ? [] : `It writes ${written}. Map that to a local folder with --map-path.`;
  });
}
