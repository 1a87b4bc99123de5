import { remembered } from '../remember.js';
import { verifying } from '../verifying.js';
import { factsOf, type Facts } from './analysis.js';
import { dateFunctions } from './functions/dates.js';
import { textFunctions } from './functions/text.js';
import { refuseLacking } from './lacking.js';
import { parseScript, type Syntax } from './syntax.js';

export const pureFunctions = { ...textFunctions, ...dateFunctions };

/** `decode` is excluded because it returns one of its arguments, which may be boxed. */
export const isPure = (name: string): boolean =>
  (Object.hasOwn(pureFunctions, name) && name !== 'decode') || ['getVariable', 'Alert'].includes(name);

export type Script = Syntax & Facts;

export const scriptOf = remembered((source: string): Script => {
  const syntax = parseScript(source);
  return { ...syntax, ...factsOf(syntax, isPure) };
});

export const verifyScript = (source: string): void => verifying(() => refuseLacking(scriptOf(source)));
