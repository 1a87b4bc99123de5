import type { RemoteFileServices } from '../../../languages/host/remote-file-services.js';
import { withCatchableErrors } from '../../../languages/thread/protocol.js';
import type { Run } from '../../../sdk/index.js';

export function remoteFileServices({ files, isDry }: Run): RemoteFileServices {
  return {
    remoteStats: (name) =>
      withCatchableErrors(async () => {
        const { kind, size, modified } = await files.find(name);
        const kinds = { isFile: kind === 'file', isFolder: kind === 'folder', isPipe: false };
        return kind === 'missing' ? undefined : { ...kinds, size, modified, mode: 0, inode: 0, owner: 0 };
      }),
    remoteChildren: (name) =>
      withCatchableErrors(async () => (await files.list(await files.find(name))).map(({ baseName }) => baseName)),
    localCopy: (name) => withCatchableErrors(async () => files.localCopy(await files.find(name))),
    changeRemote: (change, name, target = '') =>
      withCatchableErrors(async () => {
        if (isDry) return;
        if (change === 'copy') await files.copy(await files.find(name), files.resolve(target), { createFolder: true });
        else if (change === 'move')
          await files.move(files.resolve(name), files.resolve(target), { createFolder: true });
        else await files[change](files.resolve(name));
      }),
  };
}
