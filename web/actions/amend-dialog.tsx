/** Clear, mark and cancel. Each shows the server's own list of what it would touch. */
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { call } from '../api/call.ts';
import { useChange } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { Check, Segments } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { countOf, withItem } from '../ui/words.ts';
import { NoteField } from './note-field.tsx';

const VERBS = { clear: 'Clear', mark: 'Mark', cancel: 'Cancel' };
const EFFECTS = { clear: 'run again', mark: 'be marked', cancel: 'be stopped' };

export interface AmendProps {
  action: keyof typeof VERBS;
  dag: string;
  run: string;
  /** Default: the whole run. */
  task?: string;
  /** Default: all the items of a mapped task. */
  item?: number;
  /** The run or some of the task's items have failed, so its failures are the likely target. */
  failed?: boolean;
  onClose: () => void;
}

export function AmendDialog({ action, dag, run, task, item, onClose, ...initial }: AmendProps): ReactNode {
  const [state, setState] = useState('success');
  const [upstream, setUpstream] = useState(false);
  const [downstream, setDownstream] = useState(action === 'clear');
  const [failed, setFailed] = useState(initial.failed ?? false);
  const [sameCode, setSameCode] = useState(false);
  const [note, setNote] = useState('');
  const selection = { dag, id: run, failed, ...(task && { tasks: task, item, upstream, downstream }) };

  function send(dryRun: boolean): Promise<Output<'clear'>> {
    const how = dryRun ? { dryRun } : { note };
    if (action === 'cancel') return call(action, { dag, id: run, ...how });
    return action === 'mark'
      ? call(action, { ...selection, state, ...how })
      : call(action, { ...selection, sameCode, ...how });
  }
  const preview = useQuery({
    queryKey: [action, selection, state, sameCode],
    queryFn: () => send(true),
    gcTime: 0,
  });
  const amend = useChange(() => send(false).then(onClose));
  const count = preview.data?.taskInstances;

  return (
    <Dialog
      title={`${VERBS[action]} ${task ? withItem({ task, item }) : `the run ${run}`}`}
      action={count ? `${VERBS[action]} ${countOf(count, 'task')}` : VERBS[action]}
      ready={Boolean(count) && !amend.isPending}
      error={amend.error}
      onConfirm={amend.mutate}
      onClose={onClose}
    >
      {action === 'mark' && (
        <Segments
          label="Mark as"
          value={state}
          onChange={setState}
          options={[
            ['success', 'Success'],
            ['failed', 'Failed'],
            ['skipped', 'Skipped'],
          ]}
        />
      )}
      {action !== 'cancel' && (
        <div className="row wide">
          {task && <Check label="Upstream" value={upstream} onChange={setUpstream} />}
          {task && <Check label="Downstream" value={downstream} onChange={setDownstream} />}
          <Check label="Only what failed" value={failed} onChange={setFailed} />
          {action === 'clear' && (
            <Check label="Same code as before" value={sameCode} onChange={setSameCode} />
          )}
        </div>
      )}
      <div className="preview stack">
        <Loaded query={preview}>
          {({ tasks, releases, runs: [touched] }) =>
            touched ? (
              <>
                <p>
                  In the run of {touched.date}, {countOf(tasks.length, 'task')} will {EFFECTS[action]}:
                </p>
                <pre className="text" role="region" aria-label="Tasks that will be touched" tabIndex={0}>
                  {tasks.join('\n')}
                </pre>
                {releases.length > 0 && (
                  <p className="muted">They will run the release {releases.join(', ')}.</p>
                )}
              </>
            ) : (
              <p className="muted">This would touch no task.</p>
            )
          }
        </Loaded>
      </div>
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  );
}
