import { Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/call.ts';
import { useChange } from '../api/queries.ts';
import type { Dag } from '../api/types.ts';
import { hasIntervals } from '../time/schedule.ts';
import { Field } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Action } from './action.tsx';
import { readJson } from './conf.ts';
import { NoteField } from './note-field.tsx';

interface SignalProps {
  dag: Dag;
  /** With none, it asks which signal to send, and to which run. */
  to?: { run: string; name: string; signal: string };
}

export function SignalAction(props: SignalProps): ReactNode {
  return (
    <Action
      label="Signal"
      icon={Send}
      primary={props.to !== undefined}
      dialog={(close) => <SignalDialog {...props} onClose={close} />}
    />
  );
}

function SignalDialog({ dag, to, onClose }: SignalProps & { onClose: () => void }): ReactNode {
  const [name, setName] = useState(to?.signal ?? dag.signals[0] ?? '');
  const [which, setWhich] = useState('');
  const [typed, setTyped] = useState('');
  const [note, setNote] = useState('');
  const { json: payload, mistake } = readJson(typed);
  const isDated = hasIntervals(dag);
  const send = useChange(async () => {
    const run = to ? { id: to.run } : { [isDated ? 'date' : 'id']: which.trim() || undefined };
    const sent = await call('signal', { dag: dag.dag, name, ...run, payload, note });
    if (sent.delivered) onClose();
    return sent;
  });
  return (
    <Dialog
      title={to ? `Send “${name}” to the run ${to.name}` : `Send a signal to ${dag.dag}`}
      action="Send the signal"
      ready={!mistake && name.trim() !== ''}
      change={send}
      onClose={onClose}
    >
      {!to && (
        <>
          <Field label="Signal" value={name} onChange={setName} suggestions={dag.signals} />
          <Field
            label={isDated ? 'Date' : 'Run'}
            value={which}
            onChange={setWhich}
            placeholder="The run that waits for it, or else the next"
          />
        </>
      )}
      <Field
        label="Payload"
        rows={4}
        value={typed}
        onChange={setTyped}
        placeholder="Optional"
        hint="Any JSON value. It becomes the output of the wait."
        error={mistake}
      />
      <NoteField value={note} onChange={setNote} />
      {send.data?.note && (
        <p className="callout" data-state="at_risk" role="status">
          It was sent to the run {send.data.name}. {send.data.note}
        </p>
      )}
    </Dialog>
  );
}
