import type { NodeDefinition } from '../../document/definition.js';
import type { Schema } from '../../document/settings.js';
import { saveDocument } from '../../document/xml-save.js';
import type { XmlDocument } from '../../document/xml.js';
import { javaEncodings } from '../../io/text/xml-file.js';
import { catalogFor } from '../../planner/context.js';
import type { RunStart } from '../../planner/variables.js';
import { definitionOf, type Definition } from '../../project/workspace.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { asBuffer } from '../../values/byte-writer.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime, type ProjectOptions } from '../run/project.js';
import { withProjectFiles } from '../run/repointing/project-files.js';
import { withPlatform } from '../run/run-platform.js';
import { nodesOf } from './parts.js';

export type NodeType = StepDefinition | EntryDefinition;

export type EditOptions = ProjectOptions & { parameters?: Record<string, string> };

/** A file in the editor, with all that the planner needs for it. Its XML is its own, and may be changed. */
export class Edited {
  readonly #types = new Map<string, NodeType | undefined>();

  constructor(
    public definition: Definition,
    readonly start: RunStart<Runtime>,
  ) {}

  get root(): XmlDocument {
    return this.definition.xml;
  }

  get noun(): 'step' | 'entry' {
    return this.definition.kind === 'job' ? 'entry' : 'step';
  }

  /** Gives undefined for a type that samovar lacks, or that has not been loaded. */
  typeOf({ type }: Pick<NodeDefinition, 'type'>): NodeType | undefined {
    return this.#types.get(type);
  }

  schemaOf(node: Pick<NodeDefinition, 'type'>): Schema {
    return this.typeOf(node)?.settings ?? {};
  }

  async loadTypes(types: readonly string[]): Promise<void> {
    const catalog = catalogFor(this.start.runtime, this.definition);
    const load = async (type: string): Promise<unknown> =>
      this.#types.set(type, await catalog.load(type).catch(() => undefined));
    await Promise.all([...new Set(types)].map(load));
  }

  toBytes(): Buffer {
    return asBuffer(saveDocument(this.root, javaEncodings));
  }

  /** Brings the definition up to date with the XML. */
  refresh(): void {
    this.definition = definitionOf(this.root, this.definition.file);
  }
}

/** Does some work on a file, as the options' `unsaved` has it, under the settings of its project. */
export async function withEdited<T>(
  file: string,
  given: EditOptions,
  work: (edited: Edited) => T | Promise<T>,
): Promise<T> {
  const { parameters } = given;
  const options = await withProjectFiles(file, given, { parameters });
  return withPlatform(platformSettings(options), async () => {
    const runtime = await projectRuntime(options);
    const definition = definitionOf(runtime.workspace.read(file), file);
    const edited = new Edited(definition, { runtime, variables: rootVariables(), parameters });
    await edited.loadTypes(nodesOf(definition).map(({ type }) => type));
    return work(edited);
  });
}
