import type { Provider } from './provider.js';

/** A provider that is loaded when one of its files is first used. Only `resolve` works without it. */
export function lazyProvider(resolve: Provider['resolve'], load: () => Promise<Provider>): Provider {
  return {
    resolve,
    stat: async (path) => (await load()).stat(path),
    list: async (folder, includesSubfolders) => (await load()).list(folder, includesSubfolders),
    isEmptyFolder: async (path) => (await load()).isEmptyFolder(path),
    canAccess: async (file, access) => (await load()).canAccess(file, access),
    openOutput: async (path, options) => (await load()).openOutput(path, options),
    makeFolder: async (path) => (await load()).makeFolder(path),
    remove: async (path) => (await load()).remove(path),
    removeFolder: async (path, recursive) => (await load()).removeFolder(path, recursive),
    rename: async (path, target) => (await load()).rename(path, target),
    setModified: async (path, time) => (await load()).setModified(path, time),
    realPath: async (path) => (await load()).realPath?.(path) ?? path,
    isLink: async (path) => (await load()).isLink?.(path) ?? false,
  };
}
