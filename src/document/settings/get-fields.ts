import type { ValueType } from '../../values/value.js';

/** Where "Get fields" looks. docs/adding-a-step.md says which settings each of these reads. */
export type FieldSource =
  | 'input'
  | 'table'
  | 'CSV file'
  | 'text file'
  | 'sheet'
  | 'sheet names'
  | 'JSON'
  | 'XML'
  | 'selection'
  | 'fixed file'
  | 'S3 file'
  | 'YAML'
  | 'LDIF'
  | 'LDAP'
  | 'Access'
  | 'Parquet'
  | 'Avro'
  | 'MongoDB'
  | 'choices'
  | 'script'
  | 'parameters'
  | 'variables'
  | 'previous steps'
  | 'other steps';

/** What can be known of a field that was found. */
export type FieldFact =
  | 'name'
  | 'type'
  | 'mask'
  | 'currency'
  | 'decimal'
  | 'grouping'
  | 'length'
  | 'precision'
  | 'trim'
  | 'position'
  | 'width'
  | 'path'
  | 'value';

/** How "Get fields" fills a list. Each fact has the tag, or the tags, of the parts that get it. */
export interface GetFields extends Partial<Record<FieldFact, string | readonly string[]>> {
  from: FieldSource;
  /** For the input: the tag of the setting that names the step whose rows are meant. */
  of?: string;
  /** Fields of other types are left out. */
  only?: ValueType;
  /** The tags of other settings. The fields that they name are left out. */
  except?: readonly string[];
  /** What the list calls each type, where that is not its name. */
  typeWords?: Readonly<Record<string, string>>;
  /** What every item gets, by tag. */
  sets?: Readonly<Record<string, string | number | boolean>>;
}
