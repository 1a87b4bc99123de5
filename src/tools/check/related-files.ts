// Weighs each file's findings against the files that it runs, and those that run it.
import { statusOf, unverifiedMessage, type Finding, type Status } from '../../planner/findings/finding.js';
import type { ExaminedFile } from './examine.js';
import { shortPath } from './report.js';

type Files = ReadonlyMap<string, ExaminedFile>;

export function weighRelatedFiles(files: Files): void {
  for (const family of familiesOf(files)) weighProvidedVariables(family);
  excuseTemplates(files);
  inheritStatuses(files);
}

/** Groups the files that run together, since one of them runs another. */
export function familiesOf(files: Files): ExaminedFile[][] {
  const families = new Map([...files.keys()].map((file) => [file, new Set([file])]));
  for (const [file, { calls }] of files) {
    for (const call of calls) {
      const own = families.get(file) as Set<string>;
      const other = families.get(call.file) as Set<string>;
      if (own !== other) for (const member of other) families.set(member, own.add(member));
    }
  }
  return [...new Set(families.values())].map((family) => [...family].map((file) => files.get(file) as ExaminedFile));
}

/** A variable is not missing if some file of the family sets it, but then its value is unknown. */
function weighProvidedVariables(family: ExaminedFile[]): void {
  const provided = new Set(family.flatMap(({ parameters, sets }) => [...parameters, ...sets]));
  for (const member of family) {
    const isSetByRun = (name: string): boolean =>
      family.some((each) => each.sets.has(name) || (each !== member && each.parameters.includes(name)));
    member.findings = member.findings.flatMap(({ variables = [], ...finding }) => {
      const isProvided = finding.code === 'missing-variable' && provided.has(finding.subject ?? '');
      return isProvided || variables.some(isSetByRun) ? [] : finding;
    });
    for (const { name, ...at } of member.deciding) {
      if (!isSetByRun(name)) continue;
      const message = unverifiedMessage(`A setting that the variable ${name} decides`);
      member.findings.push({ code: 'known-only-at-run-time', ...at, message });
    }
  }
}

/** A template lacks what is injected into it, and its steps then make other fields. */
function excuseTemplates(files: Files): void {
  for (const { file, filledIn } of [...files.values()].flatMap(({ calls }) => calls)) {
    const template = files.get(file) as ExaminedFile;
    const isExcused = ({ code, step }: Finding): boolean =>
      code === 'missing-field' || (/^(bad|misread)-setting$/.test(code) && filledIn.includes(step ?? ''));
    if (filledIn.length) template.findings = template.findings.filter((finding) => !isExcused(finding));
  }
}

/** For a parent, an invalid child only needs a good one to be supplied, so an unsupported child is worse. */
const WORST_LAST: Status[] = ['ready', 'needs-setup', 'invalid', 'unsupported'];

/** A file is ready only if the files that it runs are. */
function inheritStatuses(files: Files): void {
  const own = new Map([...files].map(([file, { findings }]) => [file, statusOf(findings)]));

  function worstFrom(start: string): { file: string; status: Status } {
    const reached = new Set([start]);
    for (const file of reached) for (const call of files.get(file)?.calls ?? []) reached.add(call.file);
    return [...reached]
      .map((file) => ({ file, status: own.get(file) as Status }))
      .reduce((worst, each) => (WORST_LAST.indexOf(each.status) > WORST_LAST.indexOf(worst.status) ? each : worst));
  }

  for (const { calls, findings } of files.values()) {
    for (const { file, line, step } of calls) {
      const worst = worstFrom(file);
      if (worst.status === 'ready') continue;
      const code = worst.status === 'unsupported' ? 'unsupported-child' : 'child-needs-setup';
      const message = `It runs ${shortPath(worst.file)}, whose status is ${worst.status}.`;
      findings.push({ code, line, step, message });
    }
  }
}
