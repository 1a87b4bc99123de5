// libxml2 reads a schema's includes synchronously, so a schema on a server must be compiled inside `fetchingFiles`.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  closeBuffer,
  openBuffer,
  readBuffer,
  xmlCleanupInputProvider,
  xmlRegisterInputProvider,
  XsdValidator,
  type XmlDocument,
} from 'libxml2-wasm';
import { readablePath } from '../../io/file-system/fetching.js';
import { resolvePath } from '../../io/file-system/file-system.js';
import { isRemote, originOf, splitUrl } from '../../io/file-system/remote-names.js';
import { parseXml, xmlError } from './document.js';
import { readLocalFile } from '../../io/local-files.js';

/** Lets libxml2 read a schema's includes and imports, only while `work` runs, and only where the schema itself is. */
function readingIncludes<T>(schema: string, work: () => T): T {
  const place = isRemote(schema) ? `${originOf(splitUrl(schema))}/` : 'file:';
  xmlRegisterInputProvider({
    match: (name) => name.startsWith(place),
    open(name) {
      try {
        return openBuffer(readLocalFile(readablePath(name)));
      } catch {
        // libxml2 reports the file that it could not load.
        return undefined;
      }
    },
    read: readBuffer,
    close: (descriptor) => {
      closeBuffer(descriptor);
      return true;
    },
  });
  try {
    return work();
  } finally {
    xmlCleanupInputProvider();
  }
}

/** The local schema that a document names for itself, if any. A relative name starts from `folder`. */
export function namedSchema({ root }: XmlDocument, folder = '.'): string | undefined {
  const hint = (name: string): string[] =>
    root.attrs
      .find((attribute) => attribute.name === name)
      ?.value.trim()
      .split(/\s+/) ?? [];
  const pairs = hint('schemaLocation');
  const name = root.namespaceUri
    ? pairs.find((_, i) => i % 2 && pairs[i - 1] === root.namespaceUri)
    : hint('noNamespaceSchemaLocation').at(0);
  return name && (/^\w+:/.test(name) ? name : path.resolve(folder, name));
}

/** XML schemas, each compiled once. */
export class Schemas {
  readonly #compiled = new Map<string, { source: XmlDocument; validator: XsdValidator }>();

  /** Throws the first error in the schema or the document. */
  validate(document: XmlDocument, schemaFile: string | undefined): void {
    if (!schemaFile) throw new Error('No schema is named.');
    try {
      (this.#compiled.get(schemaFile)?.validator ?? this.#compile(schemaFile)).validate(document);
    } catch (error) {
      throw xmlError(error);
    }
  }

  dispose(): void {
    for (const { source, validator } of this.#compiled.values()) {
      validator.dispose();
      source.dispose();
    }
  }

  #compile(name: string): XsdValidator {
    const file = resolvePath(name);
    const source = parseXml(readLocalFile(readablePath(file)), {
      url: isRemote(file) ? file : pathToFileURL(file).href,
    });
    const validator = readingIncludes(file, () => XsdValidator.fromDoc(source));
    this.#compiled.set(name, { source, validator });
    return validator;
  }
}
