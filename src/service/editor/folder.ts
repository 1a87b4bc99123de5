import path from 'node:path';
import { KETTLE_FILE, kindOfFile } from '../../document/file-names.js';
import { existsLocally, findLocalFiles, realLocalPath, writeLocalFile } from '../../io/local-files.js';
import { applyChange, isOnlyLooks, type Desk } from '../../tools/edit/changes/apply.js';
import { clip } from '../../tools/edit/changes/clipboard.js';
import { diagramOf } from '../../tools/edit/diagram.js';
import { withEdited, type Edited, type EditOptions } from '../../tools/edit/edited.js';
import { HiddenSecrets } from '../../tools/edit/hidden-secrets.js';
import { newFileBytes } from '../../tools/edit/new-parts/new-parts.js';
import type { Change, ChangeOutcome, Diagram, Edit, FileView, FolderView } from '../../tools/edit/protocol.js';
import { othersMentioning } from '../../tools/edit/other-files.js';
import type { ProjectOptions } from '../../tools/run/project.js';
import { attempt } from '../../values/errors.js';
import { underRoot } from '../processes/root.js';
import { hasDraft } from './drafts.js';
import { ConflictError, OpenFile } from './open-file.js';

/** The Kettle files under one folder, which are all that the editor can open or save. */
export class Folder {
  readonly desk: Desk = { secrets: new HiddenSecrets() };
  readonly #files = new Map<string, OpenFile>();
  readonly #diagrams = new WeakMap<Buffer, Diagram>();

  constructor(
    readonly root: string,
    private readonly project: ProjectOptions,
  ) {}

  view(): FolderView {
    const files = findLocalFiles([this.root], KETTLE_FILE).flatMap((file) => {
      const name = this.nameOf(file);
      return name ? { path: name, isUnsaved: hasDraft(file) } : [];
    });
    return { name: path.basename(this.root), files };
  }

  /** The path by which the page knows a file, unless the file is outside the folder. */
  nameOf(file: string): string | undefined {
    return attempt(() => path.relative(this.root, underRoot(this.root, file)).replaceAll(path.sep, '/'));
  }

  #pathOf(name: string): string {
    const file = underRoot(this.root, name);
    if (!KETTLE_FILE.test(existsLocally(file) ? realLocalPath(file) : file))
      throw new Error(`${name} is not a .ktr or .kjb file.`);
    return file;
  }

  open(name: string): OpenFile {
    const file = this.#pathOf(name);
    const opened = this.#files.get(file) ?? new OpenFile(file);
    this.#files.set(file, opened);
    return opened;
  }

  create(name: string): void {
    const file = this.#pathOf(name);
    if (existsLocally(file)) throw new Error(`${name} is there already.`);
    writeLocalFile(file, newFileBytes(kindOfFile(file), path.parse(file).name), { createFolder: true });
    this.#files.delete(file);
  }

  /** The project's options, with every file as the editor has it. */
  optionsFor(file: OpenFile, parameters?: Record<string, string>): EditOptions {
    const shown = [...this.#files.values()].filter((each) => each === file || each.isUnsaved);
    const unsaved = Object.fromEntries(shown.map((each) => [each.path, each.bytes.toString('base64')]));
    return { ...this.project, unsaved, parameters };
  }

  read<T>(file: OpenFile, work: (edited: Edited) => T | Promise<T>, parameters?: Record<string, string>): Promise<T> {
    return withEdited(file.path, this.optionsFor(file, parameters), work);
  }

  async viewOf(file: OpenFile): Promise<FileView> {
    file.followDisk();
    const { bytes, version, meaning, isUnsaved, isChangedOnDisk, canUndo, canRedo } = file;
    const diagram = this.#diagrams.get(bytes) ?? (await this.read(file, diagramOf));
    this.#diagrams.set(bytes, diagram);
    return {
      ...diagram,
      path: this.nameOf(file.path) as string,
      version,
      meaning,
      isUnsaved,
      isChangedOnDisk,
      canUndo,
      canRedo,
    };
  }

  async edit(file: OpenFile, version: number, edit: Edit, parameters: Record<string, string>): Promise<ChangeOutcome> {
    requireVersion(file, version);
    switch (edit.action) {
      case 'undo':
      case 'redo':
      case 'revert':
        file[edit.action]();
        return {};
      case 'save':
        file.save(edit.overwrites ?? false);
        return {};
      case 'copy':
        this.desk.clipping = await this.read(file, (edited) => clip(edited, edit.parts));
        return {};
      default:
        return this.read(file, (edited) => this.#change(file, version, edit, edited), parameters);
    }
  }

  async #change(file: OpenFile, version: number, change: Change, edited: Edited): Promise<ChangeOutcome> {
    const elsewhere = change.action === 'rename' ? othersMentioning(edited, change.part, this.root) : [];
    const outcome = await applyChange(edited, change, this.desk);
    const bytes = edited.toBytes();
    requireVersion(file, version);
    const isTyping = change.action === 'set' && change.isTyped;
    file.change(bytes, {
      subject: isTyping ? JSON.stringify([change.part, change.section, change.path]) : undefined,
      isOnlyLooks: isOnlyLooks(change),
    });
    return { ...outcome, warnings: [...(outcome.warnings ?? []), ...elsewhere] };
  }
}

function requireVersion(file: OpenFile, version: number): void {
  if (file.version !== version)
    throw new ConflictError('The file has changed in another tab or on disk, so the last edit was not made.');
}
