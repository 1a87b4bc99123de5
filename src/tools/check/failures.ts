import { messageOf, UnsupportedError } from '../../values/errors.js';
import { referencesIn } from '../../project/variables.js';
import { MissingFieldError } from '../../values/layout.js';
import type { InspectedNode } from './inspect-node.js';
import type { ProvisionalFinding } from './judge-settings.js';
import { quoted } from './judge-values.js';
import type { Rehearsed } from './rehearsal.js';

/** A longer message about a missing field leaves out those that the stream has. */
const LONG_MESSAGE = 400;

/** The name of the field that an error misses, which is '' if a setting names none. */
export const missedName = (error: unknown): string | undefined =>
  error instanceof MissingFieldError ? error.fieldName : undefined;

/** Tells of a step's failure to be set up, unless that is told already or a variable may yet put it right. */
export function findingOf(
  { node, judged, findings }: InspectedNode,
  { error, failsAtStart }: Rehearsed,
  knowsFields: boolean,
): ProvisionalFinding | undefined {
  const at = { line: node.xml.line, step: node.name };
  const text = messageOf(error);
  if (error instanceof UnsupportedError) {
    if (referencesIn(error.what).length || findings.some(({ subject }) => subject === error.what)) return undefined;
    return { code: 'unsupported-setting', ...at, message: text, subject: error.what };
  }
  if (findings.some(({ code }) => code === 'bad-setting' || code === 'broken-hop')) return undefined;
  const name = missedName(error);
  if (name ? judged.isAwaited(name) : judged.awaitsVariables || judged.isAwaited(text)) return undefined;

  const outcome = `The step fails ${failsAtStart ? 'at its start' : 'by its first row'}.`;
  const variables = judged.steering;
  if (name === '') {
    const tags = [...new Set(judged.emptyFieldTags)].map(quoted).join(' or ');
    const message = `${tags ? `The setting ${tags}` : 'A setting'} names no field. ${outcome}`;
    return { code: 'bad-setting', ...at, message, variables };
  }
  // A message about a value quotes it, after the name of the field that it is for.
  const culprit = name
    ? judged.read.find(({ value }) => value === name)
    : judged.read.findLast(
        ({ kind, value }) => kind !== 'secret' && typeof value === 'string' && text.includes(`"${value}"`),
      );
  const reason =
    name && (!knowsFields || text.length > LONG_MESSAGE) ? `The field "${name}" is not in the stream.` : text;
  const message = `${culprit ? `In the setting "${culprit.tag}": ` : ''}${reason} ${outcome}`;
  return { code: name ? 'missing-field' : 'bad-setting', ...at, line: culprit?.line ?? at.line, message, variables };
}
