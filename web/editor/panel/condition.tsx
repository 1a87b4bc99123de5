// Edits one of Kettle's conditions: a test on a field, or several conditions that are joined from left to right.
import { Plus, X } from 'lucide-react';
import { use, type ReactNode } from 'react';
import { valueTypes } from '../../../src/values/value.js';
import type { SettingView, Values } from '../protocol.js';
import { useOptions } from '../state/queries.js';
import { Control, isOn } from './control.js';
import { SectionContext, useSetter } from './form-context.js';

const PARTS = 'conditions/condition';
const TESTS = [
  '=',
  '<>',
  '<',
  '<=',
  '>',
  '>=',
  'IS NULL',
  'IS NOT NULL',
  'IN LIST',
  'CONTAINS',
  'STARTS WITH',
  'ENDS WITH',
  'LIKE',
  'REGEXP',
  'TRUE',
];
const NO_CONSTANT = {
  'value/type': '',
  'value/text': '',
  'value/isnull': '',
  'value/mask': '',
  'value/length': '',
  'value/precision': '',
};
const EMPTY: Values = {
  negated: 'N',
  operator: '',
  leftvalue: '',
  function: '=',
  rightvalue: '',
  ...NO_CONSTANT,
  [PARTS]: [],
};

const choice = (tag: string, label: string, words: readonly string[]): SettingView => ({
  tag,
  label,
  control: 'choice',
  options: words.map((value) => ({ value })),
  default: words[0],
});

const BOXES = {
  operator: choice('operator', 'Operator', ['AND', 'OR', 'AND NOT', 'OR NOT', 'XOR']),
  left: { tag: 'leftvalue', label: 'Field', control: 'text', offer: 'field', default: 'field' },
  test: choice('function', 'Function', TESTS),
  right: { tag: 'rightvalue', label: 'Field to compare with', control: 'text', offer: 'field', default: 'or a field' },
  text: { tag: 'value/text', label: 'Value', control: 'text', default: 'a value' },
  type: choice(
    'value/type',
    'Type of the value',
    valueTypes.filter((type) => type !== 'None'),
  ),
  mask: { tag: 'value/mask', label: 'Format of the value', control: 'text', default: 'format' },
} satisfies Record<string, SettingView>;

const partsOf = (condition: Values): Values[] => (condition[PARTS] as Values[] | undefined) ?? [];

export function Condition({ setting, path, value }: { setting: SettingView; path: string; value: Values }): ReactNode {
  const set = useSetter();
  return (
    <div className="list" role="group" aria-label={setting.label}>
      <div className="list-heading">
        <b>{setting.label}</b>
      </div>
      <Part condition={value} isRoot onChange={(changed, isTyped) => set(path, changed, isTyped)} />
    </div>
  );
}

interface PartProps {
  condition: Values;
  isRoot?: boolean;
  onChange: (condition: Values, isTyped?: boolean) => void;
  onRemove?: () => void;
}

function Part({ condition, isRoot, onChange, onRemove }: PartProps): ReactNode {
  const parts = partsOf(condition);
  const setParts = (changed: Values[], isTyped?: boolean): void =>
    onChange({ ...condition, [PARTS]: changed }, isTyped);
  const isNegated = isOn(condition.negated as string);

  /** A single test becomes the first of two. */
  function add(): void {
    const added = { ...EMPTY, operator: 'AND' };
    if (parts.length) setParts([...parts, added]);
    else onChange({ ...EMPTY, operator: condition.operator, [PARTS]: [{ ...condition, operator: '' }, added] });
  }

  /** The last test that is left takes the place of the group. */
  function remove(index: number): void {
    const [first, ...others] = parts.toSpliced(index, 1);
    if (others.length) return setParts([{ ...first, operator: '' }, ...others]);
    const negated = isNegated === isOn((first?.negated as string | undefined) ?? '') ? 'N' : 'Y';
    onChange({ ...EMPTY, ...first, negated, operator: condition.operator });
  }

  return (
    <div className={parts.length ? 'condition group' : 'condition'}>
      <div className="condition-line">
        <button
          className="not"
          aria-pressed={isNegated}
          onClick={() => onChange({ ...condition, negated: isNegated ? 'N' : 'Y' })}
        >
          NOT
        </button>
        {parts.length ? (
          <span className="gap muted">These, joined from the top down:</span>
        ) : (
          <Test condition={condition} onChange={onChange} />
        )}
        <button
          className="quiet"
          aria-label={isRoot || parts.length ? 'Add a condition' : 'Make it a group'}
          title={isRoot || parts.length ? 'Add a condition' : 'Make it a group'}
          onClick={add}
        >
          <Plus />
        </button>
        {onRemove && (
          <button className="quiet" aria-label="Remove the condition" title="Remove" onClick={onRemove}>
            <X />
          </button>
        )}
      </div>
      {parts.map((part, index) => (
        <div key={index}>
          {index > 0 && (
            <Box
              setting={BOXES.operator}
              condition={part}
              onValue={(operator) => setParts(parts.with(index, { ...part, operator }))}
            />
          )}
          <Part
            condition={part}
            onChange={(changed, isTyped) => setParts(parts.with(index, changed), isTyped)}
            onRemove={() => remove(index)}
          />
        </div>
      ))}
    </div>
  );
}

function Box({
  setting,
  condition,
  onValue,
}: {
  setting: SettingView;
  condition: Values;
  onValue: (text: string, isTyped?: boolean) => void;
}): ReactNode {
  return (
    <Control
      setting={setting}
      label={setting.label}
      value={condition[setting.tag] as string}
      onValue={(text, isTyped) => onValue(text as string, isTyped)}
    />
  );
}

function Test({ condition, onChange }: Pick<PartProps, 'condition' | 'onChange'>): ReactNode {
  const { data: fields } = useOptions(use(SectionContext).part, 'field');
  const box = (setting: SettingView, alsoFor: (text: string) => Values = () => ({})): ReactNode => (
    <Box
      setting={setting}
      condition={condition}
      onValue={(text, isTyped) => onChange({ ...condition, [setting.tag]: text, ...alsoFor(text) }, isTyped)}
    />
  );
  const hasConstant = condition['value/text'] !== '' && !isOn(condition['value/isnull'] as string);

  /** A new value gets the type of the field, unless the test is one on text. */
  function withConstant(text: string): Values {
    const ofField = fields?.find(({ value }) => value === condition.leftvalue)?.label?.split(',')[0];
    const isOnText = TESTS.indexOf(condition.function as string) > TESTS.indexOf('>=');
    const type = hasConstant ? condition['value/type'] : (!isOnText && ofField) || 'String';
    const mask =
      (hasConstant && condition['value/mask']) || (/Date|Timestamp/.test(type as string) ? 'yyyy-MM-dd' : '');
    return { 'value/type': type, 'value/mask': mask, 'value/isnull': text ? 'N' : 'Y', rightvalue: '' };
  }

  return (
    <div className="test">
      {condition.function !== 'TRUE' && box(BOXES.left)}
      {box(BOXES.test)}
      {!/NULL|TRUE/.test(condition.function as string) && (
        <>
          {!condition.rightvalue && box(BOXES.text, withConstant)}
          {hasConstant ? box(BOXES.type) : box(BOXES.right)}
          {hasConstant && !/String|Integer|Boolean/.test(condition['value/type'] as string) && box(BOXES.mask)}
        </>
      )}
    </div>
  );
}
