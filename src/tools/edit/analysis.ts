// What `check` and the planner know of a file, placed on its steps and their settings.
import type { NodeDefinition } from '../../document/definition.js';
import { findingCodes, type Finding } from '../../planner/findings/finding.js';
import { variablesOf } from '../../planner/variables.js';
import { shownValue } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import type { Field } from '../../values/field.js';
import { examineAll } from '../check/estate.js';
import { examine, type ExaminedFile } from '../check/examine.js';
import { weighRelatedFiles } from '../check/related-files.js';
import type { Edited } from './edited.js';
import { layoutsOf } from './fields.js';
import { nodeId, nodesOf } from './parts.js';
import { labelOf, settingsAt, type SettingAt } from './placed-settings.js';
import type { Analysis, FieldView, FindingView } from './protocol.js';

/** What the file itself has wrong. The other findings are about what surrounds it, which may differ where it runs. */
const FAULTS = /^(invalid|unsupported|bad|broken)-|^missing-(field|connection)$/;

const KEEP_MILLIS = 10_000;

/** What the files that one runs have shown. It is kept for a moment, so that checking a large job keeps up with typing. */
export class RecentChildren {
  readonly #examined = new Map<string, ExaminedFile>();

  examinerFor(parent: string): typeof examine {
    return async (file, start, supplied) => {
      const key = JSON.stringify([file, supplied]);
      if (file === parent) {
        this.#examined.delete(key);
        return examine(file, start, supplied);
      }
      if (!this.#examined.has(key)) {
        this.#examined.set(key, await examine(file, start, supplied));
        setTimeout(() => this.#examined.delete(key), KEEP_MILLIS).unref();
      }
      // Weighing the files against each other changes their findings.
      return structuredClone(this.#examined.get(key) as ExaminedFile);
    };
  }
}

/** The paths of the children are absolute. */
export async function analyse(edited: Edited, recent: RecentChildren): Promise<Analysis> {
  const { definition, start } = edited;
  const family = await examineAll([definition.file], start, recent.examinerFor(definition.file));
  weighRelatedFiles(family);
  const examined = family.get(definition.file) as ExaminedFile;
  const layouts = await layoutsOf(edited);

  const analysis: Analysis = {
    findings: examined.findings.map((finding) => findingViewOf(edited, finding)),
    fields: {},
    children: {},
    variables: variablesOf(definition, start)
      .entries()
      .map(([name, value]) => ({ value: name, label: shownValue(name, value) })),
  };
  for (const node of nodesOf(definition)) {
    const layout = layouts.get(node.name)?.output.layout;
    if (layout) analysis.fields[nodeId(node)] = layout.materialized().fields.map(fieldViewOf);
    const call = examined.calls.find(({ step }) => step === node.name);
    if (call) analysis.children[nodeId(node)] = call.file;
  }
  return analysis;
}

const fieldViewOf = ({ name, type, length, precision, mask = '' }: Field): FieldView => ({
  name,
  type,
  length,
  precision,
  mask,
});

function severityOf({ code }: Finding): FindingView['severity'] {
  if (findingCodes[code] === 'ready') return 'note';
  return FAULTS.test(code) ? 'error' : 'warning';
}

function findingViewOf(edited: Edited, finding: Finding): FindingView {
  const node = nodesOf(edited.definition).find(({ name }) => name === finding.step);
  const at = node && settingOf(edited, node, finding);
  const message = at
    ? finding.message.replace(`setting "${at.setting.tag}"`, () => `setting "${labelOf(at.setting)}"`)
    : finding.message;
  return { severity: severityOf(finding), part: node ? nodeId(node) : 'file', path: at?.path, message };
}

/** A finding has the line of its setting, or else names its tag, its value or a variable in it. */
function settingOf(
  edited: Edited,
  node: NodeDefinition,
  { line, message, subject = '' }: Finding,
): SettingAt | undefined {
  const settings = [...settingsAt(edited.schemaOf(node), node.xml)].filter(
    ({ setting }) => !setting.parts || message.includes(`"${setting.tag}"`),
  );
  const withTag = settings.filter(({ setting }) => message.includes(`setting "${setting.tag}"`));
  const isOnLine = ({ element }: SettingAt): boolean => line !== node.xml.line && element?.line === line;
  const isQuoted = ({ text, setting }: SettingAt): boolean =>
    setting.kind !== 'flag' && text !== '' && (message.includes(`"${text}"`) || referencesIn(text).includes(subject));
  const isEmptyConnection = ({ text, setting }: SettingAt): boolean =>
    setting.kind === 'connection' && !text && /connection/.test(message);
  return (
    withTag.find(isOnLine) ??
    withTag.at(0) ??
    settings.find(isOnLine) ??
    settings.find(isQuoted) ??
    settings.find(isEmptyConnection)
  );
}
