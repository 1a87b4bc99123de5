import { parseFragment } from '../../../document/xml-fragment.js';
import type { Edited } from '../edited.js';
import type { HiddenSecrets } from '../hidden-secrets.js';
import { kindOfPart, type Change, type ChangeOutcome } from '../protocol.js';
import { addConnection, addNode, addNote, connect, move, remove } from './canvas.js';
import { paste, type Clipping } from './clipboard.js';
import { rename } from './rename.js';
import { addFields, setValue, setXml } from './settings.js';

/** What the editor keeps for all of its files. */
export interface Desk {
  secrets: HiddenSecrets;
  clipping?: Clipping;
}

/** Changes the XML of `edited`. After an error that is in no known state, and must be dropped. */
export function applyChange(
  edited: Edited,
  change: Change,
  { secrets, clipping }: Desk,
): ChangeOutcome | Promise<ChangeOutcome> {
  switch (change.action) {
    case 'set':
      return setValue(edited, change.part, change.section, change.path, secrets.revealValue(change.value));
    case 'get fields':
      return addFields(edited, change.part, change.path);
    case 'set XML':
      return setXml(edited, change.part, secrets.revealElement(parseFragment(change.xml)));
    case 'rename':
      return rename(edited, change.part, change.name);
    case 'add':
      return addNode(edited, change.type, change.place, change.at);
    case 'add note':
      return addNote(edited, change.place);
    case 'add connection':
      return addConnection(edited);
    case 'connect':
      return connect(edited, change.from, change.to);
    case 'move':
      return move(edited, change.places, change.hop);
    case 'remove':
      return remove(edited, change.parts);
    case 'paste':
      return paste(edited, clipping, change.place);
  }
}

/** Whether a change leaves all that a run does as it is. */
export function isOnlyLooks(change: Change): boolean {
  if (change.action === 'set') return kindOfPart(change.part) === 'note';
  return change.action === 'add note' || (change.action === 'move' && !change.hop);
}
