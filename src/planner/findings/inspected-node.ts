import type { NodeDefinition } from '../../document/definition.js';
import type { Schema, SettingKind, SettingsOf } from '../../document/settings.js';
import { referencesIn, Variables } from '../../project/variables.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import type { Effect } from '../../sdk/effects.js';
import { valuesOfKind } from '../read-node.js';
import type { ProvisionalFinding } from './finding.js';
import type { UsedSettings } from './used-settings.js';

/** What reading one step's or entry's settings has shown. */
export interface InspectedNode {
  node: NodeDefinition;
  /** It is missing if the type is unknown. */
  type?: StepDefinition | EntryDefinition;
  /** They are missing if they cannot run. */
  settings?: SettingsOf<Schema>;
  effects: Effect[];
  used: UsedSettings;
  /** The steps whose settings it fills in, in the file that it runs. */
  filledIn: string[];
  /** The variables that it reads from a file, with their values. */
  stored: [name: string, value: string][];
  /** The variables whose values decide whether it can run. */
  deciding: Set<string>;
  findings: ProvisionalFinding[];
}

/** The values of the settings of one kind that have an effect. */
export const usedValues = <T = string>({ used }: InspectedNode, kind: SettingKind): T[] =>
  valuesOfKind<T>(used.values, kind);

/** Notes each variable that it is asked for and lacks. */
export class WatchedVariables extends Variables {
  readonly missing = new Set<string>();

  override expand(text: string): string {
    const expanded = super.expand(text);
    if (expanded.includes('${') || expanded.includes('%%'))
      for (const name of referencesIn(expanded)) this.missing.add(name);
    return expanded;
  }
}

export const isStoredPassword = (text: string): boolean => !/^(Encrypted )?$/.test(text) && !referencesIn(text).length;
