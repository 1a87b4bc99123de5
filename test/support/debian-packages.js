// Unpacks Debian's packages into a folder of the project. This needs no root, and installs nothing on the system.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';

const run = (program, args, cwd = undefined) =>
  execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

/** Runs apt-get with lists and downloads of its own, so that it does not touch or lock the system's. */
function aptGet(workFolder, args) {
  const settings = [`Dir::State::Lists=${workFolder}/lists`, `Dir::Cache=${workFolder}`, 'Debug::NoLocking=true'];
  run('apt-get', ['-qq', ...settings.flatMap((setting) => ['-o', setting]), ...args], workFolder);
}

/**
 * Fills each folder with its packages, and with those of their dependencies that the system lacks. `folders` maps the
 * name of a folder in `parent` to a list of packages. A folder appears only when it is complete.
 */
export function unpackPackages(parent, folders) {
  mkdirSync(parent, { recursive: true });
  const workFolder = mkdtempSync(path.join(parent, 'apt-'));
  const archives = path.join(workFolder, 'archives');
  try {
    mkdirSync(path.join(workFolder, 'lists/partial'), { recursive: true });
    aptGet(workFolder, ['update']);

    for (const [name, packages] of Object.entries(folders)) {
      mkdirSync(path.join(archives, 'partial'), { recursive: true });
      aptGet(workFolder, ['install', '--download-only', '--reinstall', '--no-install-recommends', ...packages]);
      const unpacked = path.join(workFolder, name);
      for (const file of readdirSync(archives).filter((each) => each.endsWith('.deb')))
        run('dpkg', ['-x', path.join(archives, file), unpacked]);
      // Another test file may have been quicker.
      if (!existsSync(path.join(parent, name))) renameSync(unpacked, path.join(parent, name));
      rmSync(archives, { recursive: true });
    }
  } finally {
    rmSync(workFolder, { recursive: true, force: true });
  }
}

/** Unpacks just these packages into a new folder, in their builds for x86-64, whatever this machine's processor is. */
export function unpackX64Packages(folder, packages) {
  const workFolder = `${folder}-apt`;
  const architecture = ['-o', 'APT::Architecture=amd64', '-o', 'APT::Architectures=amd64'];
  mkdirSync(path.join(workFolder, 'lists/partial'), { recursive: true });
  aptGet(workFolder, [...architecture, 'update']);
  aptGet(workFolder, [...architecture, 'download', ...packages]);
  for (const file of readdirSync(workFolder).filter((each) => each.endsWith('.deb')))
    run('dpkg', ['-x', path.join(workFolder, file), folder]);
}
