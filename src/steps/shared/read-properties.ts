import type { Step } from '../../sdk/index.js';
import type { Properties } from '../../formats/properties/properties.js';
import { readProperties } from '../../formats/properties/property-file.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { fileText, readingText } from './file-text.js';

/**
 * Adds the keys of a .properties file, and returns its encoding. As in Java, that is Latin-1 unless it has a byte order
 * mark.
 */
export async function readPropertyFile(file: InputFile, properties: Properties, step: Step): Promise<string> {
  const source = fileText(step, file, 'ISO-8859-1');
  await readingText(source, () => readProperties(source, properties));
  return source.encoding;
}
