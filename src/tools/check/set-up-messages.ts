import { MissingPackageError } from '../../io/optional-packages.js';
import { quoted, type ProvisionalFinding } from '../../planner/findings/finding.js';
import type { InspectedNode } from '../../planner/findings/inspected-node.js';
import { referencesIn } from '../../project/variables.js';
import type { SetUpResult } from '../../runtime/dry-run.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { MissingFieldError } from '../../values/layout.js';

/** A longer message about a missing field leaves out the fields that the stream has. */
const LONG_MESSAGE = 400;

/** The name of the field that an error says is missing. It is '' if a setting names no field. */
export const missingFieldOf = (error: unknown): string | undefined =>
  error instanceof MissingFieldError ? error.fieldName : undefined;

/** Reports that a step cannot be set up, unless that is reported already or a variable may yet put it right. */
export function setUpFinding(
  { node, used, findings }: InspectedNode,
  { error, failsAtStart }: SetUpResult,
  knowsFields: boolean,
): ProvisionalFinding[] {
  const at = { line: node.xml.line, step: node.name };
  const text = messageOf(error);
  if (error instanceof MissingPackageError) return [];
  if (error instanceof UnsupportedError) {
    if (referencesIn(error.what).length || findings.some(({ subject }) => subject === error.what)) return [];
    return [{ code: 'unsupported-setting', ...at, message: text, subject: error.what }];
  }
  if (findings.some(({ code }) => code === 'bad-setting' || code === 'broken-hop')) return [];
  const name = missingFieldOf(error);
  if (name ? used.isAwaited(name) : used.awaitsVariables || used.isAwaited(text)) return [];

  const outcome = `The step fails ${failsAtStart ? 'at its start' : 'by its first row'}.`;
  const { variables } = used;
  if (name === '') {
    const tags = [...new Set(used.emptyFieldTags)].map(quoted).join(' or ');
    const message = `${tags ? `The setting ${tags}` : 'A setting'} names no field. ${outcome}`;
    return [{ code: 'bad-setting', ...at, message, variables }];
  }

  // A message about a value quotes it, after the name of the field that it is for.
  const atFault = name
    ? used.values.find(({ value }) => value === name)
    : used.values.findLast(
        ({ kind, value }) => kind !== 'secret' && typeof value === 'string' && text.includes(`"${value}"`),
      );
  const reason =
    name && (!knowsFields || text.length > LONG_MESSAGE) ? `The field "${name}" is not in the stream.` : text;
  const message = `${atFault ? `In the setting "${atFault.tag}": ` : ''}${reason} ${outcome}`;
  return [{ code: name ? 'missing-field' : 'bad-setting', ...at, line: atFault?.line ?? at.line, message, variables }];
}
