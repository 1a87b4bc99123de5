import { useReactFlow } from '@xyflow/react';
import type { ReactNode } from 'react';
import { Dialog } from '../../shared/dialog.js';
import { freePlace, placeAt } from '../canvas/placing.js';
import { TypeIcon } from '../canvas/type-icon.js';
import type { Commands } from '../commands.js';
import { focusCanvas } from '../focus.js';
import type { NodeView, TypeView } from '../protocol.js';
import { usePalette } from '../state/queries.js';
import { edit } from '../state/session.js';
import { closeDialog, select, selectedNode, useEditor, useFile } from '../state/store.js';
import { Chooser, type Choice } from './chooser.js';

const MAX_RECENT = 6;

/** A dialog that closes as soon as something is chosen. */
function ChoiceDialog({ title, choices }: { title: string; choices: Choice[] | undefined }): ReactNode {
  const closing = (choice: Choice): Choice => ({
    ...choice,
    choose() {
      closeDialog();
      choice.choose();
    },
  });
  return (
    <Dialog title={title} onClose={closeDialog}>
      <Chooser label="Search" choices={choices?.map(closing)} />
    </Dialog>
  );
}

export function AddDialog(): ReactNode {
  const file = useFile();
  const flow = useReactFlow();
  const target = useEditor(({ target }) => target);
  const selected = useEditor(({ selection }) => (selection.length === 1 ? selection[0] : ''));
  const beside = placeAt(file, selected);
  const { place, at } = target ?? (beside ? { place: beside, at: selected } : { place: freePlace(file, flow) });
  const recentKey = `recent in a ${file.kind}`;
  const recent = JSON.parse(localStorage.getItem(recentKey) ?? '[]') as string[];
  const previous = file.nodes.find(({ id }) => id === at);
  const where = previous ? ` after "${previous.name}"` : at && ' on the hop';

  const choiceOf = (type: TypeView): Choice => ({
    name: type.name,
    detail: type.summary,
    heading: type.category,
    aside: type.category,
    icon: <TypeIcon type={type} />,
    choose() {
      localStorage.setItem(recentKey, JSON.stringify([...new Set([type.type, ...recent])].slice(0, MAX_RECENT)));
      void edit({ action: 'add', type: type.type, place, at }).then(focusCanvas);
    },
  });
  const types = usePalette().data;
  const choices = types && [
    ...recent
      .flatMap((type) => types.filter((each) => each.type === type))
      .map((type) => ({ ...choiceOf(type), heading: 'Recently added' })),
    ...types.filter(({ type }) => !recent.includes(type)).map(choiceOf),
  ];
  return <ChoiceDialog title={`Add ${file.kind === 'job' ? 'an entry' : 'a step'}${where ?? ''}`} choices={choices} />;
}

const nodeChoice = (node: NodeView, choose: () => unknown): Choice => ({
  name: node.name,
  detail: node.type.name,
  icon: <TypeIcon type={node.type} />,
  choose: () => void Promise.resolve(choose()).then(focusCanvas),
});

export function ConnectDialog(): ReactNode {
  const { nodes, hops } = useFile();
  const { id: from = '', name } = useEditor(selectedNode) ?? {};
  const free = nodes.filter(({ id }) => id !== from && !hops.some((hop) => hop.from === from && hop.to === id));
  const choices = free.map((node) => nodeChoice(node, () => edit({ action: 'connect', from, to: node.id })));
  return <ChoiceDialog title={`Connect "${name}" to`} choices={choices} />;
}

export function FindDialog(): ReactNode {
  return <ChoiceDialog title="Find" choices={useFile().nodes.map((node) => nodeChoice(node, () => select(node.id)))} />;
}

export function CommandsDialog({ commands }: { commands: Commands }): ReactNode {
  const choices = Object.values(commands)
    .filter(({ isOff }) => !isOff)
    .map(({ label, keys, run }): Choice => ({
      name: label,
      aside: keys && <kbd>{keys[0]}</kbd>,
      choose: () => void run(),
    }));
  return <ChoiceDialog title="Commands" choices={choices} />;
}
