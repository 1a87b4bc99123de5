import type { Setting } from '../../document/settings.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import { sealing } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { find, textAt } from '../../document/xml.js';
import type { Reading } from '../../document/used-settings.js';
import type { Finding } from './findings.js';
import { faultOf } from './judge-values.js';

/** A setting that has an effect and a value, with its line. */
export interface ReadSetting {
  kind: Setting<unknown>['kind'];
  tag: string;
  value: unknown;
  line: number;
}

/** A finding that holds only while some variables have the values that `check` knows. */
export type ProvisionalFinding = Finding & { variables?: string[] };

/** These kinds never replace variables, so no value of one could put them right. */
const literalKinds = ['flag', 'choice', 'type'];
/** A step's set-up does not go by the variables in these. */
const opaqueKinds = ['text', 'path', 'connection', 'secret'];

/** What one step's or entry's settings show, each taken on its own. */
export class JudgedSettings {
  readonly read: ReadSetting[] = [];
  readonly faults: Omit<ProvisionalFinding, 'step'>[] = [];
  /** The tags of the settings that could name a field, and are empty. */
  readonly emptyFieldTags: string[] = [];
  /** The variables in the settings that its set-up goes by. */
  readonly steering: string[] = [];
  /** Whether only the run will know one of those. */
  awaitsVariables = false;

  constructor(
    private readonly owner: Definition,
    private readonly variables: Variables,
  ) {}

  get noun(): 'step' | 'entry' {
    return this.owner.kind === 'job' ? 'entry' : 'step';
  }

  /** Whether a text has a variable that is unset, or a parameter without a default, which gets its value at each run. */
  isAwaited(text: string): boolean {
    if (!referencesIn(text).length) return false;
    const known = this.variables.copy();
    for (const { name } of this.owner.parameters) if (!known.get(name)) known.set(name, undefined);
    return referencesIn(sealing(() => attempt(() => known.expand(text))) ?? text).length > 0;
  }

  add(reading: Reading): void {
    const { setting, value, holder } = reading;
    const { kind } = setting;
    const tag = setting.tag || holder.name;
    const { line } = find(holder, setting.tag) ?? holder;
    if (kind === 'field' && !value) this.emptyFieldTags.push(tag);
    if (value && !setting.parts && kind !== 'flag') this.read.push({ kind, tag, value, line });

    const written = literalKinds.includes(kind) ? '' : textAt(holder, setting.tag);
    const variables = referencesIn(written);
    // A step can be set up without its file, but not without a name for it.
    const steers = !opaqueKinds.includes(kind) || (kind === 'path' && !value);
    if (steers) this.steering.push(...variables);
    if (this.isAwaited(written)) {
      this.awaitsVariables ||= steers;
      return;
    }
    try {
      const fault = faultOf(reading, this.noun, (text) => this.variables.expand(text));
      if (fault) this.faults.push({ ...fault, line, variables });
    } catch (error) {
      if (!(error instanceof UnsupportedError)) throw error;
      this.faults.push({ code: 'unsupported-setting', line, message: error.message, subject: error.what });
    }
  }
}
