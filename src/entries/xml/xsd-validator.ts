import { defineEntry, flag, path, required } from '../../sdk/index.js';
import { inputFile, readWhole } from '../../io/input-file.js';
import { withXml } from '../../formats/xml/document.js';
import { Schemas } from '../../formats/xml/schemas.js';
import { messageOf } from '../../values/errors.js';
import { existing } from '../shared/files/selection.js';

export default defineEntry({
  type: 'XSD_VALIDATOR',
  role: 'support',
  summary: 'Checks that an XML file is valid by a schema.',
  differences: ['External entities and schemas on the network are never read, even with `allowExternalEntities`.'],
  settings: {
    file: required(path('xmlfilename')),
    schemaFile: required(path('xsdfilename')),
    allowsDoctype: flag('allowExternalEntities'),
  },
  async run({ name, settings, result, log }) {
    const source = await readWhole(await inputFile(settings.file));
    await existing(settings.schemaFile);
    const schemas = new Schemas();
    try {
      withXml(source, {}, (document) => {
        if (document.dtd && !settings.allowsDoctype) throw new Error('A DOCTYPE is not allowed.');
        schemas.validate(document, settings.schemaFile);
      });
      return true;
    } catch (error) {
      // As in Kettle, a fault in the XML is an answer, and is not counted as an error.
      result.failure = { step: name, message: messageOf(error) };
      log.error(result.failure.message);
      return false;
    } finally {
      schemas.dispose();
    }
  },
});
