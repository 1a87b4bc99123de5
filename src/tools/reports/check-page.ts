import { diagram, type Annotation } from '../../formats/diagram.js';
import { htmlTable, markup, page, type Html } from '../../formats/html.js';
import { readXml } from '../../io/text/xml-file.js';
import { findingCodes, statuses, statusOf, type Finding } from '../../planner/findings/finding.js';
import { definitionOf } from '../../project/workspace.js';
import { codeGuide, countFiles, groupByCause, needsWork, type Cause, type CodeGroup } from '../check/causes.js';
import type { CheckedFile, CheckReport } from '../check/report.js';
import { checkScript } from './check-script.js';
import { checkStyle } from './check-style.js';
import { readinessLine } from './check-summary.js';
import { count, plural } from './table.js';

const FIRST_TASKS = 5;
const NAMED_CAUSES = 4;

/** The ids and the names under which the page shows files and steps. */
class Places {
  readonly #numbers: Map<CheckedFile, number>;
  /** The start that all paths share. */
  readonly folder: string;

  constructor(files: readonly CheckedFile[]) {
    this.#numbers = new Map(files.map((file, i) => [file, i]));
    const folders = [...files[0].path.matchAll(/[\\/]/g)].map(({ index }) => files[0].path.slice(0, index + 1));
    this.folder = folders.findLast((folder) => files.every(({ path }) => path.startsWith(folder))) ?? '';
  }

  nameOf({ path }: CheckedFile): string {
    return path.slice(this.folder.length);
  }

  /** The id of a file, or of the box of a step that has a finding. */
  idOf(file: CheckedFile, step: string | null = null): string {
    const id = `file-${this.#numbers.get(file)}`;
    return step === null ? id : `${id}-${file.findings.findIndex((finding) => finding.step === step)}`;
  }
}

const badge = (status: string): Html => markup`<span class="badge ${status}">${status}</span>`;

const filesOf = ({ causes }: CodeGroup): string =>
  plural(countFiles(causes.flatMap((each) => each.occurrences)), 'file');

function firstTasks(groups: readonly CodeGroup[]): Html {
  const due = groups.filter(({ code }) => needsWork(code));
  if (!due.length)
    return markup`<p>Nothing stands in the way. Run the files, and compare their results with Kettle's.</p>`;
  const tasks = due.slice(0, FIRST_TASKS).map((group) => {
    const { code, causes } = group;
    const [title, advice] = codeGuide[code];
    const named = causes.slice(0, NAMED_CAUSES).map(({ subject }, i) => markup`<a href="#${code}-${i}">${subject}</a>`);
    const rest =
      causes.length > NAMED_CAUSES &&
      markup`<span class="muted">and ${count(causes.length - NAMED_CAUSES)} more</span>`;
    return markup`<li><a href="#${code}">${title}</a> <span class="muted">in ${filesOf(group)}.</span> ${advice}<div class="chips">${named}${rest}</div></li>`;
  });
  const rest = due.length > FIRST_TASKS && markup`<p class="muted">The rest is listed below, in the same order.</p>`;
  return markup`<h2>What to do first</h2><ol class="first">${tasks}</ol>${rest}`;
}

function causeSection({ subject, occurrences }: Cause, id: string, places: Places): Html {
  const [{ finding: first }] = occurrences;
  const sharesMessage = occurrences.every(({ finding }) => finding.message === first.message);
  const rows = occurrences.map(({ file, finding: { line, step, message } }) => {
    const stepLink = step !== null && markup` › <a href="#${places.idOf(file, step)}">${step}</a>`;
    // A message that is shown once is still in each row, for the search.
    const text = markup`<div${sharesMessage && markup` hidden`}> ${message}</div>`;
    return markup`<li class="finding"><a href="#${places.idOf(file)}">${places.nameOf(file)}</a><span class="muted">:${line}</span>${stepLink}${text}</li>`;
  });
  const amount = plural(countFiles(occurrences), 'file');
  return markup`<details class="cause" id="${id}"><summary><span class="amount">${amount}</span><span class="name">${subject}</span></summary>
${sharesMessage && first.message !== subject && markup`<p class="muted">${first.message}</p>`}<ul>${rows}</ul></details>\n`;
}

function groupSection(group: CodeGroup, places: Places): Html {
  const { code, causes } = group;
  const [title, advice] = codeGuide[code];
  const level = findingCodes[code];
  return markup`<details class="group" id="${code}" data-level="${level}"><summary>
<span class="amount">${plural(causes.length, 'cause')} in ${filesOf(group)}</span>${badge(level === 'ready' ? 'note' : level)} <span class="name">${title}</span></summary>
<p>${advice} <code class="muted">${code}</code></p>${causes.map((cause, i) => causeSection(cause, `${code}-${i}`, places))}</details>\n`;
}

function fileSection(file: CheckedFile, places: Places, isOpen: boolean): Html {
  const { path, status, findings } = file;
  const drawn = new Set<string>();
  function annotation(name: string): Annotation | undefined {
    const own = findings.filter(({ step }) => step === name);
    if (!own.length) return undefined;
    // A job may draw one entry several times.
    const id = drawn.has(name) ? undefined : places.idOf(file, name);
    drawn.add(name);
    if (statusOf(own) === 'ready') return { id };
    return statusOf(own) === 'needs-setup'
      ? { id, tone: 'warning', text: 'needs setup' }
      : { id, tone: 'bad', text: 'unsupported' };
  }
  const picture = status !== 'invalid' && diagram(definitionOf(readXml(path), path), annotation);
  function stepCell({ step }: Finding): Html | string {
    if (step === null) return '';
    if (drawn.has(step)) return markup`<a href="#${places.idOf(file, step)}">${step}</a>`;
    // Links to a step that has no box lead to its first finding.
    drawn.add(step);
    return markup`<span id="${places.idOf(file, step)}">${step}</span>`;
  }
  function tableOf(listed: readonly Finding[]): Html | false {
    const rows = listed.map((each) => [
      each.line,
      stepCell(each),
      markup`<a href="#${each.code}">${each.code}</a>`,
      each.message,
    ]);
    return rows.length > 0 && htmlTable([['Line', 'Step', 'Code', 'Finding'], ...rows], 'r');
  }
  const notes = findings.filter(({ code }) => findingCodes[code] === 'ready');
  const faults = findings.filter((each) => !notes.includes(each));
  const faultTable = tableOf(faults);
  const noteTable =
    notes.length > 0 &&
    markup`<details><summary class="muted">${plural(notes.length, 'note')}</summary>${tableOf(notes)}</details>`;
  return markup`<details class="file" id="${places.idOf(file)}" data-level="${status}"${isOpen && markup` open`}><summary>
<span class="amount">${faults.length > 0 && `${count(faults.length)} to resolve`}</span>${badge(status)} <span class="name">${places.nameOf(file)}</span></summary>
${picture}${faultTable}${noteTable}</details>\n`;
}

export function checkPage(report: CheckReport): string {
  const files = report.files.toSorted((a, b) => statuses.indexOf(b.status) - statuses.indexOf(a.status));
  const places = new Places(files);
  const groups = groupByCause(report);
  const findings = files.flatMap((file) => file.findings).length;
  const bar = statuses.map((status) => {
    const amount = files.filter((file) => file.status === status).length;
    return amount > 0 && markup`<span class="${status}" style="flex: ${amount}" title="${status}"></span>`;
  });
  const levels = statuses.map(
    (status) => markup`<option value="${status}">${status === 'ready' ? 'ready, and notes' : status}</option>`,
  );
  const body = markup`${checkStyle}<h1>Migration check</h1><p class="muted">${places.folder}</p>
<p>${readinessLine(report)}</p><div class="bar">${bar}</div>${firstTasks(groups)}
<nav hidden><a href="#causes">Findings by cause (<span id="finding-count">${findings}</span>)</a>
<a href="#files">Files (<span id="file-count">${files.length}</span>)</a>
<input id="search" type="search" aria-label="Search" placeholder="Search files, steps and messages">
<select id="level" aria-label="Status"><option value="">Any status</option>${levels}</select></nav>
<section class="view" id="causes">${groups.map((group) => groupSection(group, places))}<p class="none"${findings > 0 && markup` hidden`}>No findings.</p></section>
<section class="view" id="files">${files.map((file) => fileSection(file, places, files.length === 1))}<p class="none" hidden>No files.</p></section>`;
  return page('Migration check', body, checkScript);
}
