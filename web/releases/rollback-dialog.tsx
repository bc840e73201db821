import { type ReactNode, useState } from 'react';
import { NoteField } from '../actions/note-field.tsx';
import { call } from '../api/call.ts';
import { useConfirm, usePreview } from '../api/queries.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { DagChanges } from './dag-changes.tsx';

interface RollbackProps {
  project: string;
  release: string;
  onClose: () => void;
}

export function RollbackDialog({ project, release, onClose }: RollbackProps): ReactNode {
  const [note, setNote] = useState('');
  const plan = usePreview(['rollback', release], () => call('rollback', { project, release, dryRun: true }));
  const change = useConfirm(plan, ({ replaces }) =>
    call('rollback', { project, release, note, replaces: replaces ?? undefined }).then(onClose),
  );
  return (
    <Dialog
      title={`Make ${release} current`}
      action="Switch to this release"
      ready={plan.data !== undefined}
      change={change}
      onClose={onClose}
    >
      <div className="preview stack">
        <Loaded query={plan}>
          {({ replaces, dags, brokenWaits }) => (
            <>
              <p>
                It takes the place of <code>{replaces}</code>. Runs at work keep their own release.
              </p>
              <DagChanges dags={dags} />
              {brokenWaits.map(({ dag, task, message }, at) => (
                <p key={at} className="callout" data-state="failed">
                  This would break {[dag, task].filter(Boolean).join(' › ')}: {message}
                </p>
              ))}
            </>
          )}
        </Loaded>
      </div>
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  );
}
