import path from 'node:path';
import type { ProjectFile } from '../../../project/project-file.js';
import type { ProjectScope } from '../project.js';

/** The scope of one samovar.yaml. */
export function scopeOf(file: string, { tasks, connection = {} }: ProjectFile): ProjectScope {
  const folder = path.dirname(file);
  const places = [folder, ...Object.values(tasks).map((task) => path.dirname(path.resolve(folder, task.file)))];
  return { files: [file], places: [...new Set(places)], connections: Object.keys(connection), tasks: [] };
}
