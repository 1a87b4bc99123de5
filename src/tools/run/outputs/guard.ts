import { repointed } from '../../../document/connection.js';
import type { Schema } from '../../../document/settings.js';
import { readUsedSettings, settingsIn } from '../../../document/used-settings.js';
import { textAt, type XmlNode } from '../../../document/xml.js';
import type { OutputGuard } from '../../../planner/context.js';
import { referencesIn, type Variables } from '../../../project/variables.js';
import type { Definition } from '../../../project/workspace.js';
import type { Run, RunObserver } from '../../../sdk/run.js';
import { attempt } from '../../../values/errors.js';

const hasOutputsBySchema = new WeakMap<Schema, boolean>();

function hasOutputs(schema: Schema): boolean {
  let answer = hasOutputsBySchema.get(schema);
  if (answer === undefined) {
    answer = Object.values(schema)
      .flatMap(settingsIn)
      .some(({ isOutput }) => isOutput);
    hasOutputsBySchema.set(schema, answer);
  }
  return answer;
}

/** Says which output of a step or entry holds an unset variable, if one does. */
export function unsetOutputFault(schema: Schema, node: XmlNode, variables: Variables): string | undefined {
  if (!hasOutputs(schema)) return undefined;
  // If the settings cannot be read, the run itself reports that.
  const read = attempt(() => readUsedSettings(schema, node, { variables, connection: (name) => repointed(name, '') }));
  for (const { setting, value, holder } of read?.used ?? []) {
    const [variable] = setting.isOutput ? referencesIn(value as string) : [];
    if (variable !== undefined)
      return `The variable ${variable} is not set, and the setting "${setting.tag}" needs it to name the output "${textAt(holder, setting.tag)}".`;
  }
  return undefined;
}

const mentions = ({ text, children }: XmlNode, variable: string): boolean =>
  referencesIn(text).includes(variable) || children.some((child) => mentions(child, variable));

/** Refuses outputs whose names have an unset variable. Kettle would write to a folder that is named `${OUT}`, where nobody looks, and report success. */
export class UnsetVariableGuard implements OutputGuard, RunObserver {
  readonly #files = new Set<Definition>();

  /** `isPart` is for a part of a run on a worker, whose rows may come from files that ran elsewhere. */
  constructor(private readonly isPart = false) {}

  runStarted({ definition }: Run): void {
    this.#files.add(definition);
  }

  verifySettings(schema: Schema, node: XmlNode, variables: Variables): void {
    const fault = unsetOutputFault(schema, node, variables);
    if (fault) throw new Error(fault);
  }

  /** Text that only looks like a variable, such as part of a listed file's name, is data and is accepted. */
  verifyName(name: string, source: string, variables: Variables): void {
    if (!name.includes('${') && !name.includes('%%')) return;
    const variable = referencesIn(name).find((each) => this.isPart || this.#comesFromSetting(each, variables));
    if (variable === undefined) return;
    const state = variables.get(variable) === undefined ? 'is not set' : 'was not replaced';
    throw new Error(`${source} names the output "${name}", in which the variable ${variable} ${state}.`);
  }

  #comesFromSetting(variable: string, variables: Variables): boolean {
    return (
      [...this.#files].some(({ xml }) => mentions(xml, variable)) ||
      variables.entries().some(([, value]) => referencesIn(value).includes(variable))
    );
  }
}
