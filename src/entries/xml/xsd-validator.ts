import { defineEntry } from '../../engine/define-entry.js';
import { flag, path } from '../../engine/settings.js';
import { inputFile, readWhole } from '../../files/input-file.js';
import { withXml } from '../../files/xml/document.js';
import { Schemas } from '../../files/xml/schemas.js';

export default defineEntry({
  type: 'XSD_VALIDATOR',
  summary: 'Checks that an XML file is valid by a schema.',
  differences: ['External entities and schemas on the network are never read, even with `allowExternalEntities`.'],
  settings: {
    file: path('xmlfilename'),
    schemaFile: path('xsdfilename'),
    allowsDoctype: flag('allowExternalEntities'),
  },
  async run({ settings }) {
    const source = await readWhole(await inputFile(settings.file));
    const schemas = new Schemas();
    try {
      withXml(source, {}, (document) => {
        if (document.dtd && !settings.allowsDoctype) throw new Error('A DOCTYPE is not allowed.');
        schemas.validate(document, settings.schemaFile);
      });
      return true;
    } finally {
      schemas.dispose();
    }
  },
});
