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

/** `isEmulated` takes the builds for x86-64, whatever this machine's processor is. */
export function installCondaPackages(folder, packages, isEmulated) {
  const from = ['--override-channels', '--channel', 'conda-forge', ...(isEmulated ? ['--platform', 'linux-64'] : [])];
  // Debian 12's glibc, which an emulated program gets.
  const env = { ...process.env, ...(isEmulated && { CONDA_OVERRIDE_GLIBC: '2.36' }) };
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
