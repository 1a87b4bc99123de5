import { needsCopy } from '../../io/file-system/fetching.js';
import { resolvePath } from '../../io/file-system/file-system.js';
import { fileUrl } from '../../io/file-system/names.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { copyLocalFile, makeLocalFolder, removeLocalFile, type LocalStats } from '../../io/local-files.js';
import { running } from '../host/context.js';
import { File, move } from '../jdk/io/file.js';

/** A file as Kettle names it. Unlike Java's own File, it may be on a server or in an archive. */
export class FileObject extends File {
  get isLocal(): boolean {
    return !needsCopy(this.name);
  }

  get path(): string {
    if (this.isLocal) return this.local;
    return isRemote(this.name) ? resolvePath(this.name) : this.name;
  }

  override get local(): string {
    return this.isLocal ? super.local : running.context.run.ask('localCopy', this.name);
  }

  override get stats(): LocalStats | undefined {
    return this.isLocal ? super.stats : running.context.run.ask('remoteStats', this.name);
  }

  override get children(): string[] | null {
    if (this.isLocal) return super.children;
    return this.stats?.isFolder ? running.context.run.ask('remoteChildren', this.name) : null;
  }

  makeFolder(): void {
    if (this.isLocal) makeLocalFolder(this.changed);
    else running.context.run.ask('changeRemote', 'makeFolder', this.name);
  }

  remove(): void {
    if (this.isLocal) removeLocalFile(this.changed);
    else running.context.run.ask('changeRemote', 'remove', this.name);
  }

  copyTo(target: FileObject): void {
    if (this.isLocal && target.isLocal) copyLocalFile(this.local, target.prepared());
    else running.context.run.ask('changeRemote', 'copy', this.name, target.name);
  }

  moveTo(target: FileObject): void {
    if (this.isLocal && target.isLocal) move(this.changed, target.prepared());
    else running.context.run.ask('changeRemote', 'move', this.name, target.name);
  }

  override toString(): string {
    return fileUrl(this.path);
  }
}
