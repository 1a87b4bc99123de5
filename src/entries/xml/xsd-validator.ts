import { withXml } from '../../formats/xml/document.js';
import { Schemas } from '../../formats/xml/schemas.js';
import { readWhole } from '../../io/file-system/input-file.js';
import { fetchingFiles } from '../../io/file-system/fetching.js';
import { defineEntry, flag, path, readsFile, required } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { findExisting } from '../shared/files/selection.js';

export default defineEntry({
  type: 'XSD_VALIDATOR',
  name: 'XSD validator',
  role: 'support',
  summary: 'Checks that an XML file is valid against a schema.',
  differences: [
    'External entities and schemas that a document or schema names on another server are never read, even with `allowExternalEntities`.',
  ],
  settings: {
    file: required(path('xmlfilename', { label: 'XML File name' })),
    schemaFile: required(path('xsdfilename', { label: 'XSD File name' })),
    allowsDoctype: flag('allowExternalEntities', {
      label: 'Enable external entity for XSD validation',
      about: 'Allows the XML file to have a DOCTYPE.',
    }),
  },
  effects: ({ file, schemaFile }) => [readsFile(file), readsFile(schemaFile)],
  async run({ name, settings, files, result, log }) {
    const source = await readWhole(await files.find(settings.file));
    await findExisting(files, settings.schemaFile);
    const schemas = new Schemas();
    try {
      await fetchingFiles(files, () =>
        withXml(source, {}, (document) => {
          if (document.dtd && !settings.allowsDoctype) throw new Error('A DOCTYPE is not allowed.');
          schemas.validate(document, settings.schemaFile);
        }),
      );
      return true;
    } catch (error) {
      // As in Kettle, invalid XML makes the outcome false, but is not counted as an error.
      result.failure = { step: name, message: messageOf(error) };
      log.error(result.failure.message);
      return false;
    } finally {
      schemas.dispose();
    }
  },
});
