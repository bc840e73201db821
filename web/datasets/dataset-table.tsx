import { Hand } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Action } from '../actions/action.tsx';
import { NoteDialog } from '../actions/note-dialog.tsx';
import { call } from '../api/call.ts';
import type { Dataset } from '../api/types.ts';
import { Field } from '../ui/controls.tsx';
import { Chips } from '../ui/layout.tsx';
import { Table } from '../ui/table.tsx';

function nameOf({ dag, task, window, offset, match }: Dataset['readers'][number]): string {
  return [
    `${dag} › ${task}`,
    window && `window ${window}`,
    offset && `offset ${offset}`,
    match && `by ${match}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function DatasetTable({ datasets }: { datasets: readonly Dataset[] }): ReactNode {
  return (
    <Table
      label="Datasets"
      rows={datasets}
      keyOf={({ name }) => name}
      columns={{
        Dataset: ({ name }) => <strong>{name}</strong>,
        'Written by': ({ name, external, writers }) =>
          external ? (
            <span className="row">
              Something outside
              <Action
                label="Touch"
                icon={Hand}
                dialog={(close) => <TouchDialog dataset={name} onClose={close} />}
              />
            </span>
          ) : (
            <Chips names={writers.map(nameOf)} />
          ),
        'Read by': ({ readers, starts }) => (
          <Chips names={[...readers.map(nameOf), ...starts.map((dag) => `${dag}, which it starts`)]} />
        ),
        Latest: ({ latest }) => latest?.name ?? latest?.date,
      }}
    />
  );
}

function TouchDialog({ dataset, onClose }: { dataset: string; onClose: () => void }): ReactNode {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  return (
    <NoteDialog
      title={`Touch ${dataset}`}
      action="Record the change"
      effect="This says that its data has changed. What was made from those dates becomes stale."
      ready={from.trim() !== ''}
      send={(note) => call('touch', { dataset, from, to: to.trim() || from, note })}
      onClose={onClose}
    >
      <Field label="Date" value={from} onChange={setFrom} placeholder="YYYY-MM-DD" />
      <Field label="Up to" value={to} onChange={setTo} placeholder="That date alone" />
    </NoteDialog>
  );
}
