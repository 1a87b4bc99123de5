import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  ADD_RESULT_FILENAMES: () => import('./add-result-filenames.js'),
  CHECK_FILES_LOCKED: () => import('./check-files-locked.js'),
  COPY_FILES: () => import('./copy-files.js'),
  COPY_MOVE_RESULT_FILENAMES: () => import('./process-result-filenames.js'),
  CREATE_FILE: () => import('./create-file.js'),
  CREATE_FOLDER: () => import('./create-folder.js'),
  DELETE_FILE: () => import('./delete-file.js'),
  DELETE_FILES: () => import('./delete-files.js'),
  DELETE_FOLDERS: () => import('./delete-folders.js'),
  DELETE_RESULT_FILENAMES: () => import('./delete-result-filenames.js'),
  DOS_UNIX_CONVERTER: () => import('./dos-unix-converter.js'),
  EVAL_FILES_METRICS: () => import('./evaluate-files-metrics.js'),
  FILES_EXIST: () => import('./files-exist.js'),
  FILE_COMPARE: () => import('./file-compare.js'),
  FILE_EXISTS: () => import('./file-exists.js'),
  FOLDERS_COMPARE: () => import('./folders-compare.js'),
  FOLDER_IS_EMPTY: () => import('./folder-is-empty.js'),
  MOVE_FILES: () => import('./move-files.js'),
  UNZIP: () => import('./unzip.js'),
  WAIT_FOR_FILE: () => import('./wait-for-file.js'),
  WRITE_TO_FILE: () => import('./write-to-file.js'),
  ZIP_FILE: () => import('./zip-file.js'),
} satisfies Registry<EntryDefinition>;
