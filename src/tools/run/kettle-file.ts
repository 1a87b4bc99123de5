import path from 'node:path';
import type { NodeDefinition } from '../../document/definition.js';
import { SettingsEditor } from '../../document/settings/editor.js';
import { saveDocument } from '../../document/xml-save.js';
import { javaEncodings, readXml } from '../../io/text/xml-file.js';
import { definitionOf } from '../../project/workspace.js';
import { projectRuntime, type ProjectOptions } from './project.js';

/** A transformation or job that is open for editing. */
export interface KettleFile {
  readonly kind: 'transformation' | 'job';
  /** Its steps, or its job entries. */
  readonly nodes: readonly { name: string; type: string }[];
  /** The settings of the step or job entry with a name. It rejects if samovar does not know the type. */
  settings(name: string): Promise<SettingsEditor>;
  /** The file's content, with the changes so far. */
  toBytes(): Uint8Array;
  /** Writes the file, by default over the one that was loaded. */
  save(file?: string): Promise<void>;
}

/** Loads a .ktr or .kjb for editing. Nothing in it is run. */
export async function load(file: string, { plugins }: Pick<ProjectOptions, 'plugins'> = {}): Promise<KettleFile> {
  const source = path.resolve(file);
  const definition = definitionOf(readXml(source), source);
  const runtime = await projectRuntime({ plugins });
  const isJob = definition.kind === 'job';
  const nodes: NodeDefinition[] = isJob ? definition.entries : definition.steps;
  const toBytes = (): Uint8Array => Uint8Array.from(saveDocument(definition.xml, javaEncodings));

  return {
    kind: definition.kind,
    nodes: nodes.map(({ name, type }) => ({ name, type })),
    async settings(name) {
      const found = nodes.filter((node) => node.name === name);
      if (!found.length) throw new Error(`${source} has no ${isJob ? 'entry' : 'step'} "${name}".`);
      const { settings } = await (isJob ? runtime.entries : runtime.steps).load(found[0].type);
      return new SettingsEditor(
        settings,
        found.map((node) => node.xml),
      );
    },
    toBytes,
    save: (target = source) => runtime.files.write(path.resolve(target), toBytes()),
  };
}
