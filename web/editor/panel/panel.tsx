import { Maximize2, Minimize2 } from 'lucide-react';
import { Suspense, useMemo, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import type { Commands } from '../commands.js';
import { Finding } from '../finding.js';
import type { Form, PartId, SectionView, SettingView } from '../protocol.js';
import { Splitter, useSize } from '../splitter.js';
import { useAnalysis } from '../state/analysis.js';
import { useXml } from '../state/queries.js';
import { edit } from '../state/session.js';
import { useEditor } from '../state/store.js';
import { TabList } from '../tab-list.js';
import { CodeEditor } from './control.js';
import { SectionContext } from './form-context.js';
import { Connections, Heading, Several } from './heading.js';
import { isList, Settings } from './settings.js';
import './panel.css';

/** In a section with more settings than this, each list has a tab of its own, unless it comes first. */
const MOST_ON_ONE_PAGE = 12;

interface Page {
  name: string;
  section: SectionView;
  settings: SettingView[];
  count?: number;
}

export function Panel({ commands }: { commands: Commands }): ReactNode {
  const form = useEditor(({ form }) => form);
  const count = useEditor(({ selection }) => selection.length);
  const [width, setWidth] = useSize('panel width', 460);
  const [isWide, setWide] = useState(false);
  const widen = (
    <button
      className="quiet"
      aria-label="Widen the form"
      title="Widen the form"
      aria-pressed={isWide}
      onClick={() => setWide(!isWide)}
    >
      {isWide ? <Minimize2 /> : <Maximize2 />}
    </button>
  );
  return (
    <section className="panel" aria-label="Form" data-part={form?.part} style={{ width: isWide ? '75%' : width }}>
      {!isWide && <Splitter label="Width of the form" edge="right" size={width} onSize={setWidth} />}
      {count > 1 && <Several count={count} commands={commands} />}
      {form && count <= 1 && (
        <>
          <Heading part={form.part} commands={commands}>
            {widen}
          </Heading>
          <Pages key={form.part} form={form} commands={commands} />
        </>
      )}
    </section>
  );
}

function pagesOf(section: SectionView): Page[] {
  const { title, settings, values } = section;
  const isLong = Object.keys(values).length > MOST_ON_ONE_PAGE;
  const apart = settings.slice(1).filter((setting) => isLong && isList(setting));
  const labels = apart.map(({ label }) => label);
  const lists = apart.map((list, i) => ({
    name:
      labels.indexOf(list.label) === i && !['Settings', 'Options'].includes(list.label)
        ? list.label
        : `${list.label} (${list.tag})`,
    section,
    settings: [{ ...list, group: undefined }],
    count: (values[list.tag] as unknown[]).length,
  }));
  return [{ name: title, section, settings: settings.filter((setting) => !apart.includes(setting)) }, ...lists];
}

function Pages({ form, commands }: { form: Form; commands: Commands }): ReactNode {
  const { part } = form;
  const findings = useAnalysis().findings.filter((each) => each.part === part && each.severity !== 'note');
  const pages = form.sections.flatMap(pagesOf);
  const isUnknown = useEditor(({ file }) => file?.nodes.some(({ id, type }) => id === part && !type.category));
  const [chosen, setChosen] = useState(isUnknown ? 'XML' : pages[0].name);
  const page = pages.find(({ name }) => name === chosen);
  const title = page?.section.title ?? '';
  const context = useMemo(() => ({ part, section: title }), [part, title]);

  const isOn = ({ settings }: Page, path = '\0'): boolean =>
    settings.some(({ tag, control }) => control !== 'condition' && (path === tag || path.startsWith(`${tag}[`)));
  const tabs = pages.map((each) => ({
    name: each.name,
    count: each.count,
    hasFault: findings.some(({ path }) => isOn(each, path)),
  }));
  return (
    <SectionContext value={context}>
      <TabList
        label="Parts of the form"
        tabs={[...tabs, { name: 'XML' }]}
        current={page?.name ?? 'XML'}
        onChoose={setChosen}
      />
      <div key={chosen} className="form" role="tabpanel" aria-label={chosen}>
        {page && part === 'file' && <Connections commands={commands} />}
        {page ? <Settings settings={page.settings} values={page.section.values} /> : <Xml part={part} />}
        {page?.settings.length === 0 && <p className="muted">It has no settings here.</p>}
      </div>
      <div className="other-findings">
        {findings
          .filter(({ path }) => !page || !isOn(page, path))
          .map((finding, index) => (
            <Finding key={index} finding={finding} />
          ))}
      </div>
    </SectionContext>
  );
}

/** Half-typed XML is not well-formed, so it is sent only when the editor is left. */
function Xml({ part }: { part: PartId }): ReactNode {
  const { data: xml } = useXml(part);
  const [unsent, setUnsent] = useState<string>();
  async function apply(): Promise<void> {
    const isMade = unsent !== undefined && (await edit({ action: 'set XML', part, xml: unsent }));
    if (isMade) setUnsent((now) => (now === unsent ? undefined : now));
  }
  return (
    <div className="xml-page" data-unsent={unsent === undefined ? undefined : ''} onBlur={() => void apply()}>
      <Suspense>
        {xml !== undefined && (
          <CodeEditor
            label="XML"
            language="xml"
            value={unsent ?? xml}
            onValue={(text) => flushSync(() => setUnsent(text))}
          />
        )}
      </Suspense>
      <small>A change is applied when you leave this box, or save.</small>
    </div>
  );
}
