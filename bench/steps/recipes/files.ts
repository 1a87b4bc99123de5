import { csvTags, listed, type Recipe, type Recipes, type Tags } from '../recipe.js';

const CELL_WIDTH = 30;

export const fileRecipes: Recipes = ({ fields }) => {
  const each = (tags: (name: string) => Tags): Tags =>
    listed(...fields.map((field) => ({ ...field, repeat: false, ...tags(field.name) })));
  const text = { ...csvTags('', fields), file: { name: 'out' } };
  // Widths are read in bytes and written in characters, so each character must take one byte.
  const padded = { file: { name: 'out', pad: true }, encoding: 'ISO-8859-1', ...each(() => ({ length: CELL_WIDTH })) };
  const writers = {
    AvroOutput: {
      filename: 'out',
      namespace: 'bench',
      recordName: 'row',
      ...each((path) => ({ path, nullable: true })),
    },
    CubeOutput: { file: { name: 'out' } },
    ExcelOutput: { file: { name: 'out', extention: 'xls', splitevery: 60_000 }, ...listed(...fields) },
    JsonOutput: {
      operation_type: 'writetofile',
      jsonBloc: 'rows',
      nrRowsInBloc: 0,
      file: { name: 'out', extention: 'json' },
      ...each((element) => ({ element })),
    },
    PropertyOutput: { keyfield: 'email', valuefield: 'name', file: { name: 'out' } },
    TextFileOutput: text,
    TextFileOutputLegacy: text,
    TypeExitExcelWriterStep: { file: { name: 'out', extention: 'xlsx', sheetname: 'Rows' }, ...listed(...fields) },
    XMLOutput: { xml_main_element: 'rows', xml_repeat_element: 'row', file: { name: 'out' }, ...listed(...fields) },
  };
  const reader = (type: keyof typeof writers, tags: Tags, changes: Tags = {}): Recipe => ({
    from: [],
    madeBy: [{ type, ...writers[type], ...changes }],
    tags,
  });
  const written = { name: '.', filemask: 'out.*' };

  return {
    ...Object.fromEntries(Object.entries(writers).map(([type, tags]) => [type, { tags }])),
    AddXML: { tags: { valueName: 'xml', xml_repeat_element: 'row', ...listed(...fields) } },
    AvroInputNew: reader('AvroOutput', { dataLocation: 'out', ...each((path) => ({ path })) }),
    CsvInput: { from: [], tags: csvTags('../rows.csv', fields) },
    CubeInput: reader('CubeOutput', { file: { name: 'out' } }),
    ExcelInput: reader('TypeExitExcelWriterStep', { file: written, spreadsheet_type: 'SAX_POI', ...listed(...fields) }),
    FixedInput: {
      from: [],
      madeBy: [
        { type: 'SelectValues', fields: { meta: fields.map(({ name }) => ({ name, type: 'String' })) } },
        { type: 'TextFileOutput', ...padded },
      ],
      tags: {
        filename: 'out',
        line_feed: true,
        file_type: 'UNIX',
        ...each(() => ({ width: CELL_WIDTH, trim_type: 'both' })),
      },
    },
    GetFilesRowsCount: { from: [], tags: { file: { name: '../rows.csv' }, rows_count_fieldname: 'rows' } },
    getXMLData: reader('XMLOutput', {
      file: written,
      loopxpath: '/rows/row',
      prunePath: '/rows/row',
      ...each((xpath) => ({ xpath })),
    }),
    JsonInput: reader('JsonOutput', {
      file: written,
      ...each((name) => ({ path: `$.rows[*].${name}`, ...(name === 'day' && { type: 'String' }) })),
    }),
    ParallelGzipCsvInput: reader('TextFileOutput', csvTags('out.gz', fields), { compression: 'GZip' }),
    PropertyInput: reader('PropertyOutput', { file: written, ...listed({ name: 'value', column: 'value' }) }),
    TextFileInput: { from: [], tags: { ...csvTags('', fields), file: { name: '../rows.csv', type: 'CSV' } } },
    XMLInputStream: reader('XMLOutput', { filename: 'out', includeXmlDataValueField: true }),
    YamlInput: reader(
      'TextFileOutput',
      { file: written, ...listed({ name: 'name', path: 'name' }) },
      {
        separator: '',
        ...listed({ name: 'parent', format: "'---\nparent: '0", nullif: '---' }, { name: 'id', format: "'\nname: '0" }),
      },
    ),
  };
};
