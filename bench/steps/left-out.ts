const reasons: Record<string, string[]> = {
  'Its speed depends on a server.': ['ColumnExists', 'CombinationLookup', 'DBJoin', 'DBLookup', 'DBProc', 'Delete', 'DimensionLookup', 'DynamicSQLRow', 'ExecSQL', 'ExecSQLRow', 'GetTableNames', 'HTTP', 'HTTPPOST', 'InsertUpdate', 'Mail', 'MySQLBulkLoader', 'MySQLChangeInput', 'PGBulkLoader', 'PostgreSQLChangeInput', 'Rest', 'SFTPPut', 'SQLFileOutput', 'SynchronizeAfterMerge', 'TableCompare', 'TableExists', 'TableInput', 'TableOutput', 'Update', 'WebServiceAvailable', ],
  'It runs once, or on a few rows.': [
    'DataGrid',
    'FilesFromResult',
    'Injector',
    'MetaInject',
    'SetVariable',
    'StepsMetrics',
    'XMLJoin',
  ],
  'A row stands for a whole file, document, job or program.': [
    'AutoDoc',
    'ChangeFileEncoding',
    'ExecProcess',
    'FileExists',
    'FileLocked',
    'FilesToResult',
    'GetFileNames',
    'GetSubFolders',
    'JobExecutor',
    'LoadFileInput',
    'ProcessFiles',
    'XSDValidator',
    'XSLT',
    'ZipFile',
  ],
  'No step writes its format.': ['XBaseInput'],
  'It is timed inside the steps that run a transformation.': ['MappingInput', 'MappingOutput', 'RowsFromResult'],
  'It is another name for a step that is timed.': [
    'Flatterner',
    'OldTextFileInput',
    'RecordsFromStream',
    'ScriptValue',
  ],
};

/** Why each step that has no recipe is not timed. */
export const leftOut = new Map(
  Object.entries(reasons).flatMap(([reason, types]) => types.map((type) => [type, reason])),
);
