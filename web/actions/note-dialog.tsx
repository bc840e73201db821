import { type ReactNode, useState } from 'react';
import { useChange } from '../api/queries.ts';
import { Dialog } from '../ui/dialog.tsx';
import { NoteField } from './note-field.tsx';

interface NoteDialogProps {
  title: string;
  action: string;
  /** What the change does. */
  effect: string;
  send: (note: string) => Promise<unknown>;
  ready?: boolean;
  onClose: () => void;
  /** Its other fields. */
  children?: ReactNode;
}

/** Asks before a change that needs no preview. */
export function NoteDialog({ effect, send, children, ...dialog }: NoteDialogProps): ReactNode {
  const [note, setNote] = useState('');
  const change = useChange(() => send(note).then(dialog.onClose));
  return (
    <Dialog {...dialog} change={change}>
      <p>{effect}</p>
      {children}
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  );
}
