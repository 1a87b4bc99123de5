import path from 'node:path';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { FileRepository } from '../../project/repository.js';
import { projectFileIn, type ProjectOptions } from '../../tools/run/project.js';
import { propertyOrEnvironment } from '../../values/platform.js';

export const repositoryNameOf = (options: Record<string, string | undefined>): string | undefined =>
  options.norep ? undefined : propertyOrEnvironment('KETTLE_REPOSITORY') || options.rep;

/**
 * The repository for `-rep`. Schedulers go on sending the name of a repository that has been exported to a folder, or
 * that this machine has no repositories.xml for. A folder from samovar's own settings then takes that name.
 */
export async function repositoryNamed(name: string, project: ProjectOptions): Promise<FileRepository | undefined> {
  if (project.repository) return new FileRepository(resolveLocalPath(project.repository), name);
  const listed = FileRepository.listed(name);
  if (listed) return listed;
  const folder = propertyOrEnvironment('SAMOVAR_REPOSITORY') || (await folderInProjectFile(project.root ?? '.'));
  return folder ? new FileRepository(resolveLocalPath(folder), name) : FileRepository.named(name);
}

async function folderInProjectFile(root: string): Promise<string | undefined> {
  const file = projectFileIn(root);
  if (!file) return undefined;
  const { repository } = (await import('../../project/project-file.js')).readProjectSettings(file);
  return repository && path.resolve(root, repository);
}
