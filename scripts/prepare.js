// npm runs this after installing the packages, before packing, and when it installs this folder or a git URL.
// A global install does not install the packages first, so then this does.
import { execSync } from 'node:child_process';
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { hasPackages, installPackages } from './packages.js';

const { env } = process;

/**
 * To prepare a git URL, npm runs `npm install` in a temporary clone. During a global install that command is global too,
 * so it replaces the folder that samovar is about to be unpacked into with a link to the clone, which is then deleted.
 * This gives the path of that link. Nothing else is being unpacked there meanwhile, since npm first unpacks a package
 * that has `bundleDependencies`, on its own. package.json lists one for that reason.
 */
function linkToTemporaryClone() {
  if (!env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return undefined;
  const library = process.platform === 'win32' ? '' : 'lib';
  const link = path.join(env.npm_config_global_prefix, library, 'node_modules', env.npm_package_name);
  const isLink = lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && realpathSync(link) === realpathSync('.') ? link : undefined;
}

const link = linkToTemporaryClone();
if (link) {
  // npm runs this script again before it packs the clone.
  unlinkSync(link);
  mkdirSync(link);
} else if (env.SAMOVAR_HAS_PACKAGES || hasPackages()) {
  await import('./build.js');
  execSync('npm run --silent types', { stdio: ['ignore', 2, 2] });
} else {
  installPackages();
}
