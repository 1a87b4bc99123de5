// When a step gives one of its fields another name, the steps after it are changed to match.
import type { NodeDefinition } from '../../../document/definition.js';
import type { Setting } from '../../../document/settings.js';
import { UNEXPANDED } from '../../../document/settings/written.js';
import { setTextAt } from '../../../document/xml-edit.js';
import { textAt } from '../../../document/xml.js';
import { flowOf, type WholeFlow } from '../../../planner/field-flow.js';
import type { StepLayouts } from '../../../planner/layouts.js';
import { readNamingSettings } from '../../../planner/read-node.js';
import { variablesOf } from '../../../planner/variables.js';
import { hasName } from '../../../project/connection-names.js';
import type { StepDefinition } from '../../../sdk/define-step.js';
import { attempt } from '../../../values/errors.js';
import { sameName } from '../../../values/names.js';
import type { Edited } from '../edited.js';
import { namesField, namesNewField, settingsAt, settingsOfKind } from '../placed-settings.js';
import type { ChangeOutcome } from '../protocol.js';
import { nextNodes, previousNodes, reachedFrom } from './hops.js';
import { mentionsOf, renameInSettings, type Renaming } from './rename.js';

/** What a step's settings say of its fields and tables. It is undefined if they cannot be read. */
export function declarationsOf(
  edited: Edited,
  step: NodeDefinition,
): { flow: WholeFlow; writesByName: boolean } | undefined {
  const type = edited.typeOf(step) as StepDefinition | undefined;
  const variables = variablesOf(edited.definition, edited.start);
  return attempt(() => {
    if (!type) return undefined;
    const read = readNamingSettings(type, step, { ...UNEXPANDED, variables });
    const effects = type.effects?.(read.settings, variables) ?? [];
    const writesByName = effects.some((effect) => effect.kind === 'table' && effect.columns?.writes === 'all');
    return { flow: flowOf(type, read), writesByName };
  });
}

/** Follows one field down the hops. `layouts` are those from before it was renamed. */
export class FieldRenamer {
  readonly #changed: string[] = [];
  readonly #warnings: string[] = [];
  /** The steps that put out the field. */
  readonly #carriers = new Set<NodeDefinition>();

  constructor(
    private readonly edited: Edited,
    private readonly layouts: ReadonlyMap<string, StepLayouts>,
    private readonly renaming: Renaming,
  ) {}

  followFrom(maker: NodeDefinition): ChangeOutcome {
    const { edited, renaming } = this;
    this.#carriers.add(maker);
    // A step may use the field that it has just made, as a Calculator does.
    if (!this.#isAlsoInInput(maker)) renameInSettings(edited, maker, namesField, renaming);
    const waiting = reachedFrom(edited, maker);
    waiting.delete(maker);
    const isReady = (step: NodeDefinition): boolean => !previousNodes(edited, step).some((each) => waiting.has(each));
    for (let step = [...waiting].find(isReady); step; step = [...waiting].find(isReady)) {
      waiting.delete(step);
      if (previousNodes(edited, step).some((each) => this.#carriers.has(each))) this.#visit(step);
    }
    const names = this.#changed.map((name) => `"${name}"`).join(', ');
    return { notice: names && `"${renaming.from}" is now "${renaming.to}" in ${names}.`, warnings: this.#warnings };
  }

  #isAlsoInInput(maker: NodeDefinition): boolean {
    return previousNodes(this.edited, maker).some((each) => this.#mayPutOut(each));
  }

  #mayPutOut({ name }: NodeDefinition): boolean {
    return this.layouts.get(name)?.output.layout?.has(this.renaming.from) ?? true;
  }

  /** The steps that a setting's field may come from: an info step that it names, or else the main input. */
  #sourcesOf(step: NodeDefinition, setting?: Setting<unknown>): NodeDefinition[] {
    const previous = previousNodes(this.edited, step);
    if (setting?.of) return previous.filter(({ name }) => sameName(name, textAt(step.xml, setting.of ?? '')));
    const infoSteps = settingsOfKind(this.edited.schemaOf(step), step.xml, 'info step').map(({ text }) => text);
    const main = previous.filter(({ name }) => !hasName(infoSteps, name));
    return main.length ? main : previous;
  }

  #visit(step: NodeDefinition): void {
    const { edited, renaming } = this;
    const { from } = renaming;
    const carries = (sources: NodeDefinition[]): boolean => sources.some((each) => this.#carriers.has(each));
    const rivalAmong = (sources: NodeDefinition[]): NodeDefinition | undefined =>
      sources.find((each) => !this.#carriers.has(each) && this.#mayPutOut(each));
    const isOurs = (sources: NodeDefinition[]): boolean => carries(sources) && !rivalAmong(sources);

    const main = this.#sourcesOf(step);
    const rival = rivalAmong(main);
    const declared = declarationsOf(edited, step);
    if (!rival && (!declared || this.#passesOn(step, declared.flow))) this.#carriers.add(step);
    if (rival && carries(main))
      this.#warnings.push(
        `"${step.name}" may also get a field "${from}" from "${rival.name}", so the name is not followed past it.`,
      );
    if (declared?.writesByName) this.#warnings.push(`"${step.name}" writes each field to the column of its name.`);

    const isPartitioned = isOurs(main) && sameName(textAt(step.xml, 'partitioning/field_name'), from);
    if (isPartitioned) setTextAt(step.xml, 'partitioning/field_name', renaming.to);
    const namesOurs = (setting: Setting<unknown>): boolean =>
      (namesField(setting) || Boolean(setting.isCondition)) && isOurs(this.#sourcesOf(step, setting));
    if (renameInSettings(edited, step, namesOurs, renaming) || isPartitioned) this.#changed.push(step.name);
    this.#warnings.push(...mentionsOf(edited, step, from));
  }

  #passesOn(step: NodeDefinition, { keeps, drops, renames }: WholeFlow): boolean {
    const { from } = this.renaming;
    const made = [...settingsAt(this.edited.schemaOf(step), step.xml)].flatMap(({ setting, text }) =>
      namesNewField(setting) ? text : [],
    );
    if (hasName(made, from)) {
      if (nextNodes(this.edited, step).length)
        this.#warnings.push(`"${step.name}" makes a field "${from}" of its own, so the steps after it are unchanged.`);
      return false;
    }
    const known = this.layouts.get(step.name)?.output.layout?.has(from);
    const isLost = hasName([...drops, ...renames.map((each) => each.from)], from) || (keeps && !hasName(keeps, from));
    return known ?? !isLost;
  }
}
