// What the panel shows of a part besides its settings: its name, and what can be done with it.
import { useMutation } from '@tanstack/react-query';
import { ArrowLeft, Cable, Copy, Database, ExternalLink, MoveRight, Plus, Trash } from 'lucide-react';
import type { ReactNode } from 'react';
import { TypeIcon } from '../canvas/type-icon.js';
import type { Commands } from '../commands.js';
import { titleOf } from '../part-title.js';
import { kindOfPart, type PartId } from '../protocol.js';
import { edit, editsDone } from '../state/session.js';
import { ask, select, useFile } from '../state/store.js';
import { CommandButton } from '../toolbar.js';
import { TextBox } from './text-box.js';

export function Heading({
  part,
  commands,
  children,
}: {
  part: PartId;
  commands: Commands;
  children: ReactNode;
}): ReactNode {
  const file = useFile();
  const kind = kindOfPart(part);
  const node = file.nodes.find(({ id }) => id === part);
  const named = node ?? file.connections.find(({ id }) => id === part);
  const hop = file.hops.find(({ id }) => id === part);
  const titles: Partial<Record<string, string>> = {
    file: file.kind === 'job' ? 'Job' : 'Transformation',
    note: 'Note',
  };

  return (
    <header>
      <div className="title">
        {node && <TypeIcon type={node.type} />}
        {kind === 'connection' && (
          <CommandButton command={{ label: 'Back to the file', run: () => select() }} icon={ArrowLeft} />
        )}
        {named ? (
          <TextBox
            key={part}
            aria-label="Name"
            value={named.name}
            onValue={(name) => void edit({ action: 'rename', part, name })}
            waits
          />
        ) : (
          <h2>{titleOf(file, part) ?? titles[kind]}</h2>
        )}
        {node && <CommandButton command={commands.connect} icon={MoveRight} />}
        {hop && <CommandButton command={{ ...commands.add, label: `${commands.add.label} on the hop` }} icon={Plus} />}
        {kind !== 'file' && <CommandButton command={commands.remove} icon={Trash} />}
        {children}
      </div>
      {node && (
        <p className="muted">
          <b>{node.type.name}.</b> {node.type.summary}
        </p>
      )}
      {node && !commands.child.isOff && (
        <CommandButton command={commands.child} icon={ExternalLink} className="">
          {commands.child.label}
        </CommandButton>
      )}
      {kind === 'connection' && <ConnectionTest key={part} part={part} />}
    </header>
  );
}

function ConnectionTest({ part }: { part: PartId }): ReactNode {
  const test = useMutation({ mutationFn: () => editsDone().then(() => ask<string>('connection', { part })) });
  return (
    <p className="connection-test">
      <button disabled={test.isPending} onClick={() => test.mutate()}>
        <Cable /> Test
      </button>
      <output className={test.error ? 'failed' : 'succeeded'}>{test.error?.message ?? test.data}</output>
    </p>
  );
}

export function Connections({ commands }: { commands: Commands }): ReactNode {
  return (
    <div className="connections" role="group" aria-label="Connections">
      <b>Connections</b>
      {useFile().connections.map(({ id, name }) => (
        <button key={id} onClick={() => select(id)}>
          <Database /> {name}
        </button>
      ))}
      <CommandButton command={commands.connection} icon={Plus}>
        {commands.connection.label}
      </CommandButton>
    </div>
  );
}

export function Several({ count, commands }: { count: number; commands: Commands }): ReactNode {
  return (
    <header className="title">
      <h2>{count} selected</h2>
      <CommandButton command={commands.copy} icon={Copy} />
      <CommandButton command={commands.remove} icon={Trash} />
    </header>
  );
}
