import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  AddXML: () => import('./add-xml.js'),
  AutoDoc: () => import('./auto-doc.js'),
  ExcelInput: () => import('./excel-input.js'),
  ExcelOutput: () => import('./excel-output.js'),
  getXMLData: () => import('./get-xml-data.js'),
  JsonInput: () => import('./json-input.js'),
  JsonOutput: () => import('./json-output.js'),
  TypeExitExcelWriterStep: () => import('./excel-writer.js'),
  XBaseInput: () => import('./xbase-input.js'),
  XMLInputStream: () => import('./xml-input-stream.js'),
  XMLJoin: () => import('./xml-join.js'),
  XMLOutput: () => import('./xml-output.js'),
  XSDValidator: () => import('./xsd-validator.js'),
  XSLT: () => import('./xslt.js'),
  YamlInput: () => import('./yaml-input.js'),
} satisfies Registry<StepDefinition>;
