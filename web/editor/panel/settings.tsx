// Lays out settings, and picks the editor for each by its shape.
import { ListPlus, Plus, Trash } from 'lucide-react';
import { Fragment, use, useId, useMemo, useState, type ReactNode } from 'react';
import { Finding } from '../finding.js';
import type { FindingView, SettingView, Values, WrittenValue } from '../protocol.js';
import { useAnalysis } from '../state/analysis.js';
import { edit } from '../state/session.js';
import { Condition } from './condition.js';
import { Control } from './control.js';
import { SectionContext, useSetter } from './form-context.js';
import { Grid, ItemButtons, moved } from './grid.js';

const MAX_COLUMNS = 18;

interface SettingProps<Value> {
  setting: SettingView;
  path: string;
  value: Value;
}

export const isList = ({ control }: SettingView): boolean => ['list', 'records', 'texts', 'cells'].includes(control);

const idleLooks = ({ isIdle }: SettingView): object | undefined =>
  isIdle ? { 'data-idle': '', title: 'It has no effect while the other settings are as they are.' } : undefined;

function useFindings(isAbout: (path: string) => boolean): FindingView[] {
  const { part, section } = use(SectionContext);
  return useAnalysis().findings.filter(
    (each) => section === 'Settings' && each.part === part && each.path !== undefined && isAbout(each.path),
  );
}

/** `prefix` is the path of the list item that they are in. */
export function Settings({
  settings,
  values,
  prefix = '',
}: {
  settings: SettingView[];
  values: Values;
  prefix?: string;
}): ReactNode {
  return settings.map((setting, index) => {
    const props = { setting, path: prefix + setting.tag };
    const value = values[setting.tag];
    return (
      <Fragment key={setting.tag}>
        {setting.group !== settings[index - 1]?.group && (setting.group ? <h3>{setting.group}</h3> : <hr />)}
        {isList(setting) && <List {...props} value={(value as WrittenValue[] | undefined) ?? []} />}
        {setting.control === 'condition' && <Condition {...props} value={value as Values} />}
        {setting.control === 'XML' && <p className="muted">{setting.label}: edit this in the XML tab.</p>}
        {!isList(setting) && !['condition', 'XML'].includes(setting.control) && (
          <Single {...props} value={(value as string | undefined) ?? ''} />
        )}
      </Fragment>
    );
  });
}

function Single({ setting, path, value }: SettingProps<string>): ReactNode {
  const id = useId();
  const set = useSetter();
  const findings = useFindings((each) => each === path);
  const { variables } = useAnalysis();
  const { control, label, about, isRequired } = setting;
  const valueOf = (reference: string, name: string): string =>
    variables.find((each) => each.value === name)?.label ?? reference;
  const expanded = control === 'code' ? value : value.replace(/\$\{([^}]+)}/g, valueOf);
  return (
    <div className={`setting ${control}`} {...idleLooks(setting)}>
      <label htmlFor={id} className={isRequired ? 'required' : undefined}>
        {label}
      </label>
      <Control
        id={id}
        setting={setting}
        value={value}
        onValue={(given, isTyped) => set(path, given, isTyped)}
        isInvalid={findings.some(({ severity }) => severity === 'error')}
      />
      {expanded !== value && <small className="expanded">{expanded || '(empty)'}</small>}
      {about && <small>{about}</small>}
      {findings.map((finding, index) => (
        <Finding key={index} finding={finding} />
      ))}
    </div>
  );
}

function List(props: SettingProps<readonly WrittenValue[]>): ReactNode {
  const { setting, path, value } = props;
  const { part } = use(SectionContext);
  const set = useSetter();
  const [isGetting, setGetting] = useState(false);
  const { label, about, getsFields, parts = [] } = setting;
  const isTooRich = parts.length > MAX_COLUMNS || parts.some((each) => isList(each) || each.control === 'code');
  const findings = useFindings((each) => each === path || (!isTooRich && each.startsWith(`${path}[`)));

  function getFields(): void {
    setGetting(true);
    void edit({ action: 'get fields', part, path }).then(() => setGetting(false));
  }
  return (
    <div className="list" role="group" aria-label={label} {...idleLooks(setting)}>
      <div className="list-heading">
        <b>{label}</b>
        {getsFields && !path.includes('[') && (
          <button disabled={isGetting} onClick={getFields}>
            <ListPlus /> Get fields
          </button>
        )}
        {value.length > 1 && (
          <button className="quiet" aria-label={`Clear ${label}`} title="Remove all" onClick={() => set(path, [])}>
            <Trash />
          </button>
        )}
      </div>
      {about && <small>{about}</small>}
      {isTooRich ? (
        <Cards {...props} value={value as Values[]} />
      ) : (
        <ListGrid {...props} invalid={findings.map((each) => each.path?.slice(path.length) ?? '')} />
      )}
      {findings.map((finding, index) => (
        <Finding key={index} finding={finding} />
      ))}
    </div>
  );
}

/** Every shape of list is shown as rows of cells. */
function ListGrid({
  setting,
  path,
  value,
  invalid,
}: SettingProps<readonly WrittenValue[]> & { invalid: string[] }): ReactNode {
  const set = useSetter();
  const { control, label, parts = [] } = setting;
  const columns = useMemo((): SettingView[] => {
    if (setting.control === 'texts') return [{ ...setting, tag: '', control: 'text' }];
    return (setting.parts ?? []).map((column, i) =>
      setting.control === 'cells' ? { ...column, tag: String(i) } : column,
    );
  }, [setting]);
  const common = { label, columns, invalid };

  if (control === 'texts') {
    const rows = value.map((text) => ({ '': text }));
    return (
      <Grid
        {...common}
        rows={rows}
        onRows={(changed, isTyped) =>
          set(
            path,
            changed.map((row) => row[''] ?? ''),
            isTyped,
          )
        }
      />
    );
  }
  if (control === 'cells') {
    if (!parts.length) return <p className="muted">Name the fields first.</p>;
    const [{ tag }] = parts;
    const rows = (value as Values[]).map((line) =>
      Object.fromEntries((line[tag] as Values[]).map((cell, i) => [i, cell['']])),
    );
    const lineOf = (row: Values): Values => ({
      [tag]: Array.from({ length: Math.max(parts.length, Object.keys(row).length) }, (_, i) => ({ '': row[i] ?? '' })),
    });
    return <Grid {...common} rows={rows} onRows={(changed, isTyped) => set(path, changed.map(lineOf), isTyped)} />;
  }
  return (
    <Grid
      {...common}
      rows={value as Values[]}
      onRows={(changed, isTyped) => set(path, changed, isTyped)}
      onCell={
        control === 'list' ? (index, tag, given, isTyped) => set(`${path}[${index}]/${tag}`, given, isTyped) : undefined
      }
    />
  );
}

/** For items that have code, lists or very many settings. One is open at a time. */
function Cards({ setting: { label, parts = [] }, path, value: items }: SettingProps<Values[]>): ReactNode {
  const set = useSetter();
  const [open, setOpen] = useState(0);
  const titleOf = (item: Values): string | undefined =>
    parts.flatMap(({ tag, control }) => (['text', 'name'].includes(control) && (item[tag] as string)) || []).at(0);
  function place(index: number, to?: number): void {
    if (to === undefined) set(path, items.toSpliced(index, 1));
    else if (to >= 0 && to < items.length) set(path, moved(items, index, to));
    if (to !== undefined && open === index) setOpen(to);
  }
  function add(): void {
    set(path, [...items, {}]);
    setOpen(items.length);
  }
  return (
    <>
      {items.map((item, index) => (
        <div key={index} className="card">
          <div className="card-heading">
            <button
              className="quiet"
              aria-expanded={open === index}
              onClick={() => setOpen(open === index ? -1 : index)}
            >
              {index + 1}. {titleOf(item)}
            </button>
            <ItemButtons name={`item ${index + 1}`} index={index} place={place} />
          </div>
          {open === index && <Settings settings={parts} values={item} prefix={`${path}[${index}]/`} />}
        </div>
      ))}
      <button aria-label={`Add to ${label}`} onClick={add}>
        <Plus /> Add
      </button>
    </>
  );
}
