import { Document, isSeq, visit } from 'yaml';
import { z } from 'zod';
import { existsLocally, writeLocalFile } from '../../io/local-files.js';
import { flag, readYaml, texts, yamlOptions } from '../../project/yaml-file.js';
import { FileError } from '../../values/errors.js';
import { valueTypes } from '../../values/value.js';

export const SNAPSHOT = 'snapshot';

const snapshot = z.literal(SNAPSHOT);
/** Fields are written as `[id: Integer, name: String]`. */
const fields = z.array(
  z
    .record(z.string(), z.enum(valueTypes))
    .refine((pair) => Object.keys(pair).length === 1, 'Write each field as name: Type'),
);
const rows = z.array(z.array(z.string().nullable()));
const storedRows = z.strictObject({ fields, rows });

const expectedRows = { fields: fields.optional(), rows: z.union([snapshot, rows]), ordered: flag.default(true) };
const stepRows = z.preprocess(
  (given) => (given === SNAPSHOT || Array.isArray(given) ? { rows: given } : given),
  z.strictObject(expectedRows),
);

const testSchema = z.strictObject({
  file: z.string(),
  parameters: texts.default({}),
  variables: texts.default({}),
  arguments: z.array(z.string()).default([]),
  paths: texts.default({}),
  endpoints: texts.default({}),
  repository: z.string().optional(),
  clock: z.string().optional(),
  zone: z.string().default('UTC'),
  locale: z
    .string()
    .regex(/^[a-z]{2}_[A-Z]{2}$/)
    .default('en_US'),
  seed: z.string().regex(/^\d+$/).transform(Number).default(1),
  files: texts.default({}),
  databases: z
    .record(
      z.string(),
      z.strictObject({
        type: z.enum(['sqlite', 'postgresql', 'mysql']).default('sqlite'),
        setup: z.string().default(''),
        setupFile: z.string().optional(),
        also: z.array(z.string()).default([]),
      }),
    )
    .default({}),
  inputs: z
    .record(z.string(), z.union([storedRows, z.strictObject({ fields: fields.optional(), from: z.string() })]))
    .default({}),
  record: z.array(z.string()).default([]),
  entries: z.record(z.string(), z.union([flag, z.strictObject({ files: texts })])).default({}),
  allow: z
    .strictObject({
      connections: z.array(z.string()).default([]),
      paths: z.array(z.string()).default([]),
      network: flag.default(false),
      programs: flag.default(false),
    })
    .prefault({}),
  expect: z
    .strictObject({
      rows: z.record(z.string(), stepRows).default({}),
      errorRows: z.record(z.string(), stepRows).default({}),
      received: z.record(z.string(), stepRows).default({}),
      settings: z.array(z.string()).default([]),
      tables: z
        .record(
          z.string(),
          z.strictObject({ connection: z.string().optional(), query: z.string().optional(), ...expectedRows }),
        )
        .default({}),
      files: z.record(z.string(), z.string().nullable()).default({}),
      path: z.union([snapshot, z.array(z.string())]).optional(),
      failure: z.string().optional(),
    })
    .refine(
      // Unchanged settings prove nothing about the results of a run.
      (all) =>
        Object.values({ ...all, settings: undefined }).some(
          (part) => part !== undefined && (typeof part === 'string' || Object.keys(part).length),
        ),
      'A test must expect something',
    ),
});

const snapshotSchema = z.strictObject({
  format: z.enum(['1', '2'], 'This snapshot was written by a later version of samovar'),
  rows: z.record(z.string(), storedRows).optional(),
  errorRows: z.record(z.string(), storedRows).optional(),
  received: z.record(z.string(), storedRows).optional(),
  settings: z.record(z.string(), z.array(z.string())).optional(),
  tables: z.record(z.string(), storedRows).optional(),
  files: z.record(z.string(), z.string().nullable()).optional(),
  path: z.array(z.string()).optional(),
});

export type Test = z.output<typeof testSchema>;
export type Snapshot = Omit<z.output<typeof snapshotSchema>, 'format'>;
export type StoredRows = z.output<typeof storedRows>;
export type ExpectedRows = z.output<typeof stepRows>;

export function readTest(file: string): Test {
  const test = readYaml(file, testSchema);
  const stray = Object.keys(test.expect.received).find((key) => !Object.hasOwn(test.inputs, key));
  if (stray !== undefined) throw new FileError({ file }, `expect.received: "${stray}" is not under \`inputs\`.`);
  return test;
}

export const testOf = (content: unknown): Test => testSchema.parse(content);
export const readStoredRows = (file: string): StoredRows => readYaml(file, storedRows);

const snapshotFileOf = (testFile: string): string => testFile.replace(/(\.test)?\.ya?ml$/i, '.snapshot.yaml');

export const readSnapshot = (testFile: string): Snapshot =>
  existsLocally(snapshotFileOf(testFile)) ? readYaml(snapshotFileOf(testFile), snapshotSchema) : {};

/** Format 2 adds `received` and `settings`. A snapshot without them stays readable by earlier releases. */
export function writeSnapshot(testFile: string, content: Snapshot): void {
  writeDocument(snapshotFileOf(testFile), { format: content.received || content.settings ? '2' : '1', ...content });
}

/** Writes each row, and each list of fields, on a line of its own, which reads well in a diff. */
export function writeDocument(file: string, content: unknown): void {
  const document =
    content instanceof Document ? content : new Document(content, { ...yamlOptions, aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, node, ancestors) {
      if (isSeq(ancestors.at(-1))) node.flow = true;
    },
    Pair(_, { key, value }) {
      if (String(key) === 'fields' && isSeq(value)) value.flow = true;
    },
  });
  writeLocalFile(file, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
