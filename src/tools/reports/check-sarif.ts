import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { findingCodes, type Status } from '../../planner/findings/finding.js';
import { codeGuide, groupByCause } from '../check/causes.js';
import type { CheckReport } from '../check/report.js';

const LEVELS: Record<Status, string> = {
  ready: 'note',
  'needs-setup': 'warning',
  unsupported: 'error',
  invalid: 'error',
};

const uriOf = (file: string): string =>
  path.isAbsolute(file) ? pathToFileURL(file).href : file.split(path.sep).map(encodeURIComponent).join('/');

/** The findings in SARIF 2.1.0, which code review tools show beside the lines. */
export function checkSarif(report: CheckReport): string {
  const rules = groupByCause(report).map(({ code }) => ({
    id: code,
    shortDescription: { text: codeGuide[code][0] },
    help: { text: codeGuide[code][1] },
    defaultConfiguration: { level: LEVELS[findingCodes[code]] },
  }));
  const results = report.files.flatMap((file) =>
    file.findings.map(({ code, line, step, message }) => ({
      ruleId: code,
      level: LEVELS[findingCodes[code]],
      message: { text: step === null ? message : `${step}: ${message}` },
      locations: [
        {
          physicalLocation: { artifactLocation: { uri: uriOf(file.path) }, region: { startLine: line } },
          ...(step !== null && { logicalLocations: [{ name: step }] }),
        },
      ],
    })),
  );
  const log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'samovar', rules } }, results }],
  };
  return `${JSON.stringify(log)}\n`;
}
