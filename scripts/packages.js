import { execSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether node_modules is as new as the lock file, and has the tools that build samovar. */
export const hasPackages = () =>
  existsSync('node_modules/rolldown') && changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');

/** Installs the locked packages in this folder. npm then runs the `prepare` script, which builds. */
export function installPackages() {
  // npm hands its options on to scripts, and these would send the packages somewhere else.
  const isElsewhere = (name) => /^npm_config_(global|location|prefix|dry_run)$/i.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isElsewhere(name)));
  // Standard output is left to the npm command that started this, which may be printing JSON.
  execSync('npm ci --include=dev', { stdio: ['ignore', 2, 2], env: { ...env, SAMOVAR_HAS_PACKAGES: 'Y' } });
}
