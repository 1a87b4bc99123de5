// The fields of files that say what they hold.
import type { AvroType } from '../../../formats/avro/avro-types.js';
import { readChunks, readWhole, type InputFile } from '../../../io/file-system/input-file.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { importOptional } from '../../../io/optional-packages.js';
import { avroPackages } from '../../../steps/shared/big-data/avro-packages.js';
import { dataFiles } from '../../../steps/shared/big-data/input-fields.js';
import { firstFile, NO_FILE, sampling } from './sample.js';
import { withUniqueNames, type FoundField, type SourceRequest } from './source.js';

export async function accessColumns({
  context,
  settings,
}: SourceRequest<{ files: FileSelection[]; table: string }>): Promise<FoundField[]> {
  const file = await firstFile(context.files, settings.files);
  const { AccessTable } = await importOptional(['mdb-reader'], () => import('../../../formats/access/access-table.js'));
  return sampling(file, async () =>
    new AccessTable(await readWhole(file), settings.table).columns.map((each) => ({ ...each, path: each.name })),
  );
}

async function firstDataFile({ context }: SourceRequest<unknown>, name: string | undefined): Promise<InputFile> {
  if (!name) throw new Error(NO_FILE);
  const file = (await dataFiles(context, name)).at(0);
  if (!file) throw new Error(`The folder ${name} has no data file.`);
  return file;
}

export async function parquetFields(request: SourceRequest<{ files: FileSelection[] }>): Promise<FoundField[]> {
  const file = await firstDataFile(request, request.settings.files.at(0)?.name);
  const { parquetColumns } = await importOptional(
    ['hyparquet'],
    () => import('../../../formats/parquet/parquet-reader.js'),
  );
  return sampling(file, async () => (await parquetColumns(file)).map((each) => ({ ...each, path: each.name })));
}

/** The step names its data first and its schema last. A schema that is given outranks the one in the data. */
export async function avroFields(request: SourceRequest<Record<string, string>>): Promise<FoundField[]> {
  const { schema, settings } = request;
  const names = Object.keys(schema).flatMap((key) => (schema[key].kind === 'path' && settings[key]) || []);
  const file = await firstDataFile(request, names.at(-1));
  const avro = await importOptional(avroPackages, () => import('../../../formats/avro/avro-reader.js'));
  async function typeIn(): Promise<AvroType> {
    for await (const start of readChunks(file)) {
      if (start.toString('latin1', 0, 3) === 'Obj') break;
      return avro.parseSchema((await readWhole(file)).toString());
    }
    for await (const { type } of avro.avroRecords(readChunks(file), 'container', undefined)) return type;
    throw new Error('It has no record.');
  }
  return sampling(file, async () => withUniqueNames(avro.valuePaths(await typeIn())));
}
