import path from 'node:path';
import { newTemporaryFolder } from '../local-files.js';
import { LocalProvider } from './local/local-provider.js';

let ramFolder: string | undefined;

/**
 * The files of `ram:`. As in Kettle, all runs in a process share them, and they last as long as it does. They are kept
 * in a private temporary folder, so that scripts and libraries can use them too, and their paths are local ones.
 */
export class RamProvider extends LocalProvider {
  override resolve(name: string): string {
    ramFolder ??= newTemporaryFolder('samovar-ram-');
    return super.resolve(path.join(ramFolder, path.posix.join('/', name.slice('ram:'.length))));
  }
}
