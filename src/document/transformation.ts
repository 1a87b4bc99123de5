import { fileDefinitionOf, type FileDefinition, type NodeDefinition } from './definition.js';
import { FileError } from '../values/errors.js';
import { sameName } from '../values/names.js';
import { find, findAll, flagAt, textAt, type XmlDocument, type XmlNode } from './xml.js';

export interface ErrorHandling {
  target: string;
  /** The names of the fields that describe each error; '' leaves one out. */
  countField: string;
  descriptionField: string;
  fieldsField: string;
  codeField: string;
  maxErrors: string;
  maxPercent: string;
  minRowsForPercent: string;
}

export interface Partitioning {
  /** `ModPartitioner`, `Mirror`, or a plugin's name. */
  method: string;
  schema: string;
  field: string;
}

export interface PartitionSchema {
  name: string;
  ids: string[];
  dynamic: boolean;
}

export interface StepNode extends NodeDefinition {
  /** Whether it sends each row to the next target in turn. Otherwise every target gets a copy. */
  distributes: boolean;
  customDistribution: string;
  /** A number, or variables that give one. */
  copies: string;
  drawn: boolean;
  partitioning: Partitioning | undefined;
  errorHandling: ErrorHandling | undefined;
}

export interface TransformationHop {
  from: string;
  to: string;
  enabled: boolean;
  line: number;
}

/** A step whose counter stands for the whole transformation's. */
export interface CountedStep {
  counter: keyof typeof oldCounterTags;
  step: string;
}

const oldCounterTags = {
  read: 'read',
  written: 'write',
  input: 'input',
  output: 'output',
  updated: 'update',
  rejected: 'rejected',
};

function countedStepsOf(info: XmlNode): CountedStep[] {
  const fields = findAll(info, 'log/trans-log-table/field');
  return (Object.keys(oldCounterTags) as CountedStep['counter'][]).flatMap((counter) => {
    const field = fields.find((each) => textAt(each, 'id') === `LINES_${counter.toUpperCase()}`);
    const step = field ? textAt(field, 'subject') : textAt(info, `log/${oldCounterTags[counter]}`);
    return step ? [{ counter, step }] : [];
  });
}

export interface TransformationDefinition extends FileDefinition {
  kind: 'transformation';
  steps: StepNode[];
  hops: TransformationHop[];
  partitionSchemas: PartitionSchema[];
  countedSteps: CountedStep[];
  rowSetSize: number;
  uniqueConnections: boolean;
}

export function transformationOf(root: XmlDocument, file: string): TransformationDefinition {
  const info = find(root, 'info') ?? { ...root, children: [] };
  // Of two steps with one name, Kettle keeps the last.
  const steps = [...new Map(findAll(root, 'step').map((node) => [textAt(node, 'name'), node])).values()];
  // Spoon leaves error handling on when its target is deleted. It then has no effect, and a bad row fails the step.
  const isStep = (name: string): boolean => steps.some((node) => sameName(textAt(node, 'name'), name));
  const handlers = findAll(root, 'step_error_handling/error').filter(
    (node) => flagAt(node, 'is_enabled') && isStep(textAt(node, 'target_step')),
  );
  const handlerOf = new Map(handlers.map((node) => [textAt(node, 'source_step'), errorHandlingOf(node)]));
  const definition: TransformationDefinition = {
    ...fileDefinitionOf(file, root, info),
    kind: 'transformation',
    steps: steps.map((node) => stepOf(node, handlerOf.get(textAt(node, 'name')))),
    hops: [],
    partitionSchemas: findAll(info, 'partitionschemas/partitionschema').map(partitionSchemaOf),
    countedSteps: countedStepsOf(info),
    rowSetSize: Math.max(1, Number(textAt(info, 'size_rowset')) || 10_000),
    uniqueConnections: flagAt(info, 'unique_connections'),
  };
  const hops = findAll(root, 'order/hop').map((node) => {
    const [from, to] = ['from', 'to']
      .map((end) => textAt(node, end))
      .map((name) => stepNamed(definition, name)?.name ?? name);
    return { from, to, enabled: flagAt(node, 'enabled', true), line: node.line };
  });
  return { ...definition, hops };
}

export function partitionSchemaOf(node: XmlNode): PartitionSchema {
  const ids = findAll(node, 'partition').map((partition) => textAt(partition, 'id'));
  return { name: textAt(node, 'name'), ids, dynamic: flagAt(node, 'dynamic') };
}

function stepOf(xml: XmlNode, errorHandling: ErrorHandling | undefined): StepNode {
  const [method, schema, field] = ['method', 'schema_name', 'field_name'].map((tag) =>
    textAt(xml, `partitioning/${tag}`),
  );
  return {
    name: textAt(xml, 'name'),
    type: textAt(xml, 'type'),
    x: Number(textAt(xml, 'GUI/xloc')) || 0,
    y: Number(textAt(xml, 'GUI/yloc')) || 0,
    drawn: flagAt(xml, 'GUI/draw'),
    distributes: flagAt(xml, 'distribute', true),
    customDistribution: textAt(xml, 'custom_distribution'),
    copies: textAt(xml, 'copies') || '1',
    partitioning: method && method.toLowerCase() !== 'none' && schema ? { method, schema, field } : undefined,
    errorHandling,
    xml,
  };
}

function errorHandlingOf(node: XmlNode): ErrorHandling {
  return {
    target: textAt(node, 'target_step'),
    countField: textAt(node, 'nr_valuename'),
    descriptionField: textAt(node, 'descriptions_valuename'),
    fieldsField: textAt(node, 'fields_valuename'),
    codeField: textAt(node, 'codes_valuename'),
    maxErrors: textAt(node, 'max_errors'),
    maxPercent: textAt(node, 'max_pct_errors'),
    minRowsForPercent: textAt(node, 'min_pct_rows'),
  };
}

/** The step with a name: spelt exactly, or else in another case. */
export function stepNamed({ steps }: TransformationDefinition, name: string): StepNode | undefined {
  return steps.find((step) => step.name === name) ?? steps.find((step) => sameName(step.name, name));
}

export interface Graph {
  readonly steps: StepNode[];
  readonly hops: TransformationHop[];
}

const graphs = new WeakMap<TransformationDefinition, Graph>();

/** The steps that run and the hops between them, in the order of the hops. A drawn step without any hop runs too. */
export function activeGraph(definition: TransformationDefinition): Graph {
  if (!graphs.has(definition)) graphs.set(definition, graphOf(definition));
  return graphs.get(definition) as Graph;
}

function graphOf(definition: TransformationDefinition): Graph {
  const enabled = definition.hops.filter((hop) => hop.enabled && hop.from && hop.to);
  const hops = [...new Map(enabled.map((hop) => [`${hop.from}\0${hop.to}`, hop])).values()];
  const joined = hops.flatMap(({ from, to, line }) =>
    [from, to].map((name) => {
      const step = stepNamed(definition, name);
      if (step) return step;
      throw new FileError({ file: definition.file, line }, `A hop names the step "${name}", which is not in the file.`);
    }),
  );
  const onHop = new Set(definition.hops.flatMap(({ from, to }) => [from, to]));
  return {
    steps: [...new Set(joined), ...definition.steps.filter(({ name, drawn }) => drawn && !onHop.has(name))],
    hops,
  };
}
