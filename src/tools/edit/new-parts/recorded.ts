// The tags and defaults that Kettle 9.3 writes.
import { createRequire } from 'node:module';
import type { FileKind } from '../../../document/settings.js';
import { sameName } from '../../../values/names.js';
import type { Template } from './template.js';

/** `tag`, `tag=text`, or a tag followed by its children. A `*` before the tag marks a list's item. */
type Stored = string | [string, ...Stored[]];

interface Recorded {
  parts: Record<'transformation' | 'job' | 'step' | 'entry' | 'connection' | 'notepad' | 'error', Stored>;
  /** The settings of each type, or the type whose settings it starts with. */
  transformation: Record<string, Stored[] | string>;
  job: Record<string, Stored[] | string>;
}

const recorded = (): Recorded => createRequire(import.meta.url)('#data/new-parts.json') as Recorded;

function parsed(stored: Stored): Template {
  const [head, ...children] = typeof stored === 'string' ? [stored] : stored;
  const [, star, tag, text] = /^(\*?)([^=]*)=?(.*)$/s.exec(head) as string[];
  return { tag, text, isItem: star !== '', children: children.map(parsed) };
}

export const recordedPart = (name: keyof Recorded['parts']): Template => parsed(recorded().parts[name]);

export function recordedSettings(kind: FileKind, type: string): Template[] | undefined {
  const stored = Object.entries(recorded()[kind]).find(([each]) => sameName(each, type))?.[1];
  return typeof stored === 'string' ? recordedSettings(kind, stored) : stored?.map(parsed);
}
