import { readWhole, type InputFile } from '../../io/file-system/input-file.js';
import { readMarkedText } from '../../io/text/text-file.js';
import { ExpansionLimit } from '../../project/variables.js';
import { FileError } from '../../values/errors.js';

type Section = Map<string, string>;

/** Replaces `${key}` and `${section/key}` by values of the same file. Other references stay as written. */
function resolved(
  sections: Map<string, Section>,
  section: string,
  value: string,
  limit: ExpansionLimit,
  depth = 0,
): string {
  return value.replace(/(?<!\\)\$\{(?:([^}]+)\/)?([^}/]+)}/g, (whole, named: string | undefined, key: string) => {
    const found = sections.get(named ?? section)?.get(key);
    if (found === undefined || found === value) return whole;
    limit.check(`The key ${key}`, found, depth);
    return resolved(sections, named ?? section, found, limit, depth + 1);
  });
}

/**
 * The sections of an INI file, with line marks at invalid bytes. As in Kettle, keys above the first section are in one
 * named `?`.
 */
export async function readIniFile(
  file: InputFile,
  declared: string,
): Promise<{ sections: Map<string, Section>; encoding: string }> {
  const { text, encoding } = readMarkedText(file.path, { encoding: declared, bytes: await readWhole(file) });
  const sections = new Map<string, Section>();
  let current = '?';
  function sectionNamed(name: string): Section {
    const section = sections.get(name) ?? new Map<string, string>();
    sections.set(name, section);
    return section;
  }

  for (const [index, untrimmed] of text.split('\n').entries()) {
    const line = untrimmed.trim();
    if (!line || ';#'.includes(line[0])) continue;
    const heading = /^\[(.+)]$/.exec(line)?.[1];
    const [, key, value = ''] = /^([^=:[][^=:]*)(?:[=:](.*))?$/.exec(line) ?? [];
    if (heading) {
      current = heading.trim();
      sectionNamed(current);
    } else if (key) sectionNamed(current).set(key.trim(), value.trim());
    else throw new FileError({ file: file.path, line: index + 1 }, 'The line is neither a section nor a key.');
  }

  const resolvedIn = (name: string, pairs: Section): Section =>
    new Map([...pairs].map(([key, value]) => [key, resolved(sections, name, value, new ExpansionLimit())]));
  return { sections: new Map([...sections].map(([name, pairs]) => [name, resolvedIn(name, pairs)])), encoding };
}
