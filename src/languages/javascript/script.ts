import { memoize } from '../../values/memoize.js';
import { checkSupported } from '../shared/check-supported.js';
import { analyzeScript, type ScriptAnalysis } from './analysis/analyze.js';
import { checkJavaUsage } from './analysis/java-usage.js';
import { dateFunctions } from './functions/dates.js';
import { textFunctions } from './functions/text.js';
import { parseScript, type Syntax } from './syntax.js';

export const pureFunctions = { ...textFunctions, ...dateFunctions };

/** `decode` is excluded because it returns one of its arguments, which may be boxed. */
export const isPure = (name: string): boolean =>
  (Object.hasOwn(pureFunctions, name) && name !== 'decode') || ['getVariable', 'Alert'].includes(name);

export type Script = Syntax & ScriptAnalysis;

export const scriptOf = memoize((source: string): Script => {
  const syntax = parseScript(source);
  return { ...syntax, ...analyzeScript(syntax, isPure) };
});

export const checkScript = (source: string): void => checkSupported(() => checkJavaUsage(scriptOf(source)));
