// The packages that are not installed with samovar. Their names and versions are package.json's `peerDependencies`.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { peerDependencies: versions } = require('#package') as { peerDependencies: Record<string, string> };

/** A package as `npm install` takes it, in the version that samovar is tested with. */
export function withVersion(name: string): string {
  if (!versions[name]) throw new Error(`"${name}" is not one of samovar's optional packages.`);
  return `${name}@${versions[name].replace(/^[~^]/, '')}`;
}

function isInstalled(name: string): boolean {
  try {
    require.resolve(name);
    return true;
  } catch (error) {
    // A package that can only be imported fails with another code.
    return (error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND';
  }
}

export const missingPackages = (names: readonly string[]): string[] =>
  [...new Set(names)].filter((name) => !isInstalled(name));

/** Says that `needed` is missing. The command installs `all`, so that one command does for a whole file or run. */
export function installAdvice(needed: readonly string[], all = needed): string {
  const subject = needed.length > 1 ? `The packages ${needed.join(' and ')} are` : `The package ${needed[0]} is`;
  return `${subject} not installed. Run "npm install ${all.map(withVersion).join(' ')}" where samovar is installed.`;
}

export class MissingPackageError extends Error {}

/** Loads a module that imports these packages, or says how to install them. */
export async function importOptional<T>(names: readonly string[], load: () => Promise<T>): Promise<T> {
  const missing = missingPackages(names);
  if (missing.length) throw new MissingPackageError(installAdvice(missing));
  return load();
}
