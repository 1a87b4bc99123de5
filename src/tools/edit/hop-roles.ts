// A hop between steps is only two names. What it carries is said by the settings of the steps at its ends.
import type { NodeDefinition } from '../../document/definition.js';
import { SettingsEditor } from '../../document/settings/editor.js';
import type { StepNode } from '../../document/transformation.js';
import { setTextAt } from '../../document/xml-edit.js';
import { textAt, type XmlNode } from '../../document/xml.js';
import { sameName } from '../../values/names.js';
import type { Edited } from './edited.js';
import { newErrorHandlingXml } from './new-parts/new-parts.js';
import { addElementOf, errorHandlingOf } from './parts.js';
import { labelOf, settingsAt, settingsOfKind, type SettingAt } from './placed-settings.js';

/** Something that a hop can carry in place of the main rows. */
export interface HopRole {
  kind: 'error' | 'info' | 'target';
  label: string;
  /** Whether the hop has this role now. */
  isTaken: boolean;
  /** Gives the role to the hop that has this step at its other end, or with '' to none. */
  assign(step: string): void;
}

/** The roles that the hop between two steps could have. */
export function rolesOf(edited: Edited, from: StepNode, to: StepNode): HopRole[] {
  const errorRole: HopRole = {
    kind: 'error',
    label: 'Rejected rows',
    isTaken: sameName(from.errorHandling?.target ?? '', to.name),
    assign(step) {
      const handling = ensureErrorHandling(edited, from);
      setTextAt(handling, 'target_step', step);
      setTextAt(handling, 'is_enabled', step ? 'Y' : 'N');
    },
  };
  return [...settingRoles(edited, 'target', from, to), ...settingRoles(edited, 'info', to, from), errorRole];
}

export function roleOf(edited: Edited, from: StepNode, to: StepNode): Pick<HopRole, 'kind' | 'label'> | undefined {
  const taken = rolesOf(edited, from, to).filter(({ isTaken }) => isTaken);
  return taken.length ? { kind: taken[0].kind, label: taken.map(({ label }) => label).join(', ') } : undefined;
}

function settingRoles(edited: Edited, kind: 'info' | 'target', owner: StepNode, other: StepNode): HopRole[] {
  const schema = edited.schemaOf(owner);
  const editor = new SettingsEditor(schema, [owner.xml]);

  /** In a list, such as of cases, the item's first text tells which one it is. */
  function roleLabel({ path, setting }: SettingAt): string {
    const item = path.slice(0, path.lastIndexOf(']') + 1);
    if (!item) return labelOf(setting);
    const beside = [...settingsAt(schema, owner.xml)].find(
      (each) => each.path.startsWith(item) && each.setting !== setting && each.text,
    );
    return `${labelOf(setting)}: ${beside?.text ?? '(empty)'}`;
  }

  return settingsOfKind(schema, owner.xml, `${kind} step`).map((each) => ({
    kind,
    label: roleLabel(each),
    isTaken: sameName(each.text, other.name),
    assign: (step) => editor.set(each.path, step),
  }));
}

export function ensureErrorHandling({ definition }: Edited, step: NodeDefinition): XmlNode {
  const handling = errorHandlingOf(definition, step) ?? newErrorHandlingXml();
  if (textAt(handling, 'source_step')) return handling;
  setTextAt(handling, 'source_step', step.name);
  addElementOf(definition, 'error', handling);
  return handling;
}
