// Installs conda-forge's packages into a folder of the project, with micromamba.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';

/** Calls `fill` to make a folder, unless it exists. Other test files see the folder only when it is complete. */
export function fillOnce(folder, fill) {
  if (existsSync(folder)) return;
  mkdirSync(path.dirname(folder), { recursive: true });
  const drafts = mkdtempSync(`${folder}-`);
  const draft = path.join(drafts, 'draft');
  try {
    fill(draft);
    // Another test file may have been quicker.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}

/** `platform` takes the builds for another system than this machine's, such as linux-64. */
export function installCondaPackages(folder, packages, platform = undefined) {
  const from = ['--override-channels', '--channel', 'conda-forge', ...(platform ? ['--platform', platform] : [])];
  // Debian 12's glibc, which an emulated program gets.
  const env = { ...process.env, ...(platform && { CONDA_OVERRIDE_GLIBC: '2.36' }) };
  try {
    fillOnce(folder, (draft) =>
      execFileSync('micromamba', ['create', '-qy', '--prefix', draft, ...from, ...packages], { env, stdio: 'pipe' }),
    );
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    throw new Error(`${packages.join(' ')} is installed with micromamba, which is not on the PATH. Install it first.`, {
      cause: error,
    });
  }
}
