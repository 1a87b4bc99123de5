/** Runs in the page of `check`. It only hides, opens and counts what is there, and makes no markup. */
export const checkScript = String.raw`
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [search, level] = ['search', 'level'].map((id) => document.getElementById(id));
const MOST_OPENED = 30;

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  const hasLevel = (element) => !level.value || element.dataset.level === level.value;
  const shown = (selector, within) => all(selector, within).filter((each) => !each.hidden);
  const heading = (element) => element.querySelector('summary .name').textContent;

  for (const group of all('.group')) {
    const context = heading(group) + ' ' + group.id;
    for (const cause of all('.cause', group)) {
      for (const row of all('.finding', cause))
        row.hidden = !hasLevel(group) || !matches([context, heading(cause), row.textContent].join(' '));
      cause.hidden = !shown('.finding', cause).length;
    }
    group.hidden = !shown('.cause', group).length;
  }
  for (const file of all('.file'))
    file.hidden = !hasLevel(file) || !matches([heading(file), ...all('td, svg title', file).map((each) => each.textContent)].join(' '));

  const findings = shown('.finding').length;
  for (const each of all('.group, .cause')) each.open = words.length > 0 && (findings <= MOST_OPENED || each.matches('.group'));
  document.getElementById('finding-count').textContent = findings;
  document.getElementById('file-count').textContent = shown('.file').length;
  document.querySelector('#causes .none').hidden = findings > 0;
  document.querySelector('#files .none').hidden = shown('.file').length > 0;
}

function follow() {
  const target = document.getElementById(location.hash.slice(1));
  const view = target?.closest('.view') ?? document.getElementById('causes');
  for (const each of all('.view')) each.hidden = each !== view;
  for (const tab of all('nav a')) tab.ariaCurrent = String(tab.hash === '#' + view.id);
  if (!target || target === view) return;
  if (target.closest('[hidden]')) {
    search.value = level.value = '';
    filter();
  }
  for (let each = target; each; each = each.parentElement) if (each.matches('details')) each.open = true;
  (target.closest('.file') ?? target).scrollIntoView();
  target.scrollIntoView({ block: 'nearest' });
}

search.addEventListener('input', filter);
level.addEventListener('change', filter);
addEventListener('hashchange', follow);
document.querySelector('nav').hidden = false;
follow();
`;
