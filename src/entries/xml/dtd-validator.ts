import { DtdValidator, XmlDtd, XmlValidateError } from 'libxml2-wasm';
import { withXml, xmlError } from '../../formats/xml/document.js';
import { readWhole } from '../../io/file-system/input-file.js';
import { defineEntry, flag, path, readsFile, required, usedIf } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';

/** Without `dtdBytes`, the document is checked against the DTD that it holds. */
function validate(xml: Buffer, dtdBytes: Buffer | undefined): void {
  withXml(xml, {}, (document) => {
    const dtd = dtdBytes ? XmlDtd.fromBuffer(dtdBytes) : document.dtd;
    if (!dtd) throw new Error('The XML file has no DOCTYPE.');
    const validator = new DtdValidator(dtd);
    try {
      validator.validate(document);
    } finally {
      validator.dispose();
    }
  });
}

export default defineEntry({
  type: 'DTD_VALIDATOR',
  name: 'DTD validator',
  role: 'support',
  summary: 'Checks that an XML file is valid against a DTD.',
  differences: ['A DTD or an entity that the XML file names is never read. Name the DTD in the entry.'],
  settings: {
    file: required(path('xmlfilename', { label: 'XML File name' })),
    isInternal: flag('dtdintern', { label: 'DTD Intern', about: 'The DTD is in the XML file.' }),
    dtdFile: usedIf(
      ({ isInternal }: { isInternal: boolean }) => !isInternal,
      path('dtdfilename', { label: 'DTD File name' }),
    ),
  },
  effects: ({ file, isInternal, dtdFile }) => (isInternal ? [readsFile(file)] : [readsFile(file), readsFile(dtdFile)]),
  async run({ name, settings, files, result, log }) {
    const read = async (file: string): Promise<Buffer> => readWhole(await files.find(file));
    try {
      validate(await read(settings.file), settings.isInternal ? undefined : await read(settings.dtdFile));
      return true;
    } catch (error) {
      // As in Kettle, only the breaches of the DTD count as errors.
      result.counters.errors = error instanceof XmlValidateError ? error.details.length : 0;
      result.failure = { step: name, message: messageOf(xmlError(error)) };
      log.error(result.failure.message);
      return false;
    }
  },
});
