import type { SettingKind } from '../../document/settings.js';
import type { Reading } from '../../document/used-settings.js';
import { find, textAt } from '../../document/xml.js';
import { sealing } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import type { ProvisionalFinding } from './finding.js';
import { faultOf } from './value-faults.js';

/** A setting that has an effect and a value, with its line. */
export interface UsedValue {
  kind: SettingKind;
  tag: string;
  value: unknown;
  line: number;
  mayBeMissing?: boolean;
}

/** These kinds never replace variables, so no value of a variable could put them right. */
const LITERAL_KINDS: SettingKind[] = ['flag', 'choice', 'type'];
/** A step's set-up does not depend on the variables in these kinds. */
const OPAQUE_KINDS: SettingKind[] = ['text', 'path', 'connection', 'secret'];

export const namesInputField = (kind: SettingKind): boolean => kind === 'field' || kind === 'changed field';

/** The settings of a step or entry that have an effect, and what is wrong with each on its own. */
export class UsedSettings {
  readonly values: UsedValue[] = [];
  readonly faults: Omit<ProvisionalFinding, 'step'>[] = [];
  /** The tags of the settings that could name a field, and are empty. */
  readonly emptyFieldTags: string[] = [];
  /** The variables that its set-up depends on. */
  readonly variables: string[] = [];
  /** Whether only the run will know one of those. */
  awaitsVariables = false;

  constructor(
    private readonly owner: Definition,
    private readonly known: Variables,
  ) {}

  /** Whether a text has a variable that is unset, or a parameter without a default, which gets its value at each run. */
  isAwaited(text: string): boolean {
    if (!referencesIn(text).length) return false;
    const known = this.known.copy();
    for (const { name } of this.owner.parameters) if (!known.get(name)) known.set(name, undefined);
    return referencesIn(sealing(() => attempt(() => known.expand(text))) ?? text).length > 0;
  }

  add(reading: Reading): void {
    const { setting, value, holder } = reading;
    const { kind, mayBeMissing } = setting;
    const tag = setting.tag || holder.name;
    const { line } = find(holder, setting.tag) ?? holder;
    if (namesInputField(kind) && !value) this.emptyFieldTags.push(tag);
    if (value && !setting.parts && kind !== 'flag') this.values.push({ kind, tag, value, line, mayBeMissing });

    const written = LITERAL_KINDS.includes(kind) ? '' : textAt(holder, setting.tag);
    const variables = referencesIn(written);
    // A step can be set up without its file, but not without a name for it.
    const affectsSetUp = !OPAQUE_KINDS.includes(kind) || (kind === 'path' && !value);
    if (affectsSetUp) this.variables.push(...variables);
    if (this.isAwaited(written)) {
      this.awaitsVariables ||= affectsSetUp;
      return;
    }

    try {
      const fault = faultOf(reading, this.owner.kind === 'job' ? 'entry' : 'step', (text) => this.known.expand(text));
      if (fault) this.faults.push({ ...fault, line, variables });
    } catch (error) {
      if (!(error instanceof UnsupportedError)) throw error;
      this.faults.push({ code: 'unsupported-setting', line, message: error.message, subject: error.what });
    }
  }
}
