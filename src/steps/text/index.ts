import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  ChangeFileEncoding: () => import('./change-file-encoding.js'),
  CsvInput: () => import('./csv-input.js'),
  CubeInput: () => import('./cube-input.js'),
  CubeOutput: () => import('./cube-output.js'),
  FileExists: () => import('./file-exists.js'),
  FileLocked: () => import('./file-locked.js'),
  FixedInput: () => import('./fixed-input.js'),
  GetFileNames: () => import('./get-file-names.js'),
  GetFilesRowsCount: () => import('./get-files-rows-count.js'),
  GetSubFolders: () => import('./get-sub-folders.js'),
  LoadFileInput: () => import('./load-file-input.js'),
  OldTextFileInput: () => import('./old-text-file-input.js'),
  ParallelGzipCsvInput: () => import('./parallel-gzip-csv-input.js'),
  ProcessFiles: () => import('./process-files.js'),
  PropertyInput: () => import('./property-input.js'),
  PropertyOutput: () => import('./property-output.js'),
  TextFileInput: () => import('./text-file-input.js'),
  TextFileOutput: () => import('./text-file-output.js'),
  TextFileOutputLegacy: () => import('./text-file-output-legacy.js'),
  ZipFile: () => import('./zip-file.js'),
} satisfies Registry<StepDefinition>;
