import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  XML_WELL_FORMED: () => import('./well-formed.js'),
  XSD_VALIDATOR: () => import('./xsd-validator.js'),
  XSLT: () => import('./xslt.js'),
} satisfies Registry<EntryDefinition>;
