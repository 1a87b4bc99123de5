// What a call needs from a service's WSDL.
import type { XmlElement } from 'libxml2-wasm';
import { withXml } from '../xml/document.js';

const namespaces = {
  wsdl: 'http://schemas.xmlsoap.org/wsdl/',
  soap: 'http://schemas.xmlsoap.org/wsdl/soap/',
  xsd: 'http://www.w3.org/2001/XMLSchema',
};

/** A service that names more documents than this is taken to make them up without end. */
const MAX_DOCUMENTS = 200;

export interface SoapOperation {
  endpoint: string;
  /** It is undefined if the WSDL names none. */
  action: string | undefined;
  /** Whether the elements inside a request are in the service's namespace. */
  isQualified: boolean;
  /** The parts that go into the request's header. */
  headerParts: string[];
}

interface Facts {
  targetNamespace: string;
  imports: string[];
  endpoints: string[];
  qualifiedNamespaces: string[];
  operations: { name: string; action: string | undefined; headerParts: string[] }[];
}

function factsOf(root: XmlElement): Facts {
  const valuesAt = (path: string, start = root): string[] => start.find(path, namespaces).map(({ content }) => content);
  const operations = root.find('wsdl:binding[soap:binding]/wsdl:operation', namespaces) as XmlElement[];
  return {
    targetNamespace: valuesAt('@targetNamespace')[0],
    imports: valuesAt('wsdl:import/@location | wsdl:types/xsd:schema/*/@schemaLocation'),
    endpoints: valuesAt('wsdl:service/wsdl:port/soap:address/@location'),
    qualifiedNamespaces: valuesAt("//xsd:schema[@elementFormDefault = 'qualified']/@targetNamespace"),
    operations: operations.map((operation) => ({
      name: valuesAt('@name', operation)[0],
      action: valuesAt('soap:operation/@soapAction', operation).at(0),
      headerParts: valuesAt('wsdl:input/soap:header/@part', operation),
    })),
  };
}

/** Reads a WSDL, and the documents that it imports. `load` gets each one's URL. */
export async function findOperation(
  url: string,
  name: string,
  load: (url: string) => Promise<Buffer>,
): Promise<SoapOperation> {
  const urls = new Set([url]);
  const all: Facts[] = [];
  for (const each of urls) {
    const facts = withXml(await load(each), {}, ({ root }) => factsOf(root));
    if (all.push(facts) > MAX_DOCUMENTS) throw new Error(`The WSDL imports more than ${MAX_DOCUMENTS} documents.`);
    for (const location of facts.imports) urls.add(new URL(location, each).href);
  }

  const [endpoint] = all.flatMap(({ endpoints }) => endpoints);
  if (!endpoint) throw new Error('The WSDL has no SOAP 1.1 port.');
  const operations = all.flatMap((facts) => facts.operations);
  const operation = operations.find((each) => each.name === name);
  if (!operation)
    throw new Error(`The WSDL has no operation "${name}". It has: ${operations.map((each) => each.name).join(', ')}.`);
  const isQualified = all.some(({ qualifiedNamespaces }) => qualifiedNamespaces.includes(all[0].targetNamespace));
  return { ...operation, endpoint, isQualified };
}
