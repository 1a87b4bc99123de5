import path from 'node:path';
import { textAt } from '../../document/xml.js';
import { findLocalFiles, readLocalFile } from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';
import { escapeRegExp } from '../../values/text.js';
import type { Edited } from './edited.js';
import { elementWithId } from './parts.js';
import { kindOfPart, type PartId } from './protocol.js';

/**
 * A sentence for each other file of a folder that may name a part, as a test, a mapping's parent or a samovar.yaml can.
 * Those files are not changed when the part is renamed.
 */
export function othersMentioning({ definition }: Edited, part: PartId, folder: string): string[] {
  const name = textAt(elementWithId(definition, part), 'name');
  const own = path.parse(definition.file).name;
  const asStep = new RegExp(`>${escapeRegExp(name)}</\\w*step`, 'i');
  function mentions(file: string): boolean {
    const text = attempt(() => readLocalFile(file).toString()) ?? '';
    if (/\.ya?ml$/i.test(file)) return text.includes(name) && (text.includes(own) || kindOfPart(part) === 'connection');
    return text.includes(own) && asStep.test(text);
  }
  const others = findLocalFiles([folder], /\.(ktr|ya?ml)$/i).filter((file) => file !== definition.file);
  return others.filter(mentions).map((file) => `${path.relative(folder, file)} has the name "${name}" too.`);
}
