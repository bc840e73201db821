/** Clear, mark and cancel. Each shows the server's own list of what it would touch. */
import { type ReactNode, useState } from 'react';
import { call } from '../api/call.ts';
import { useConfirm, usePreview } from '../api/queries.ts';
import { Check, Field, Segments } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { countOf, withItem } from '../ui/words.ts';
import { allPages, type Amendment, AmendPreview, countOwn } from './amend-preview.tsx';
import { NoteField } from './note-field.tsx';

const VERBS = { clear: 'Clear', mark: 'Mark', cancel: 'Cancel' };
const EFFECTS = { clear: 'run again', mark: 'be marked', cancel: 'be stopped' };

interface Range {
  from?: string;
  to?: string;
  tasks?: string;
}

export interface AmendProps {
  action: keyof typeof VERBS;
  dag: string;
  /** With no run, it asks for a range. */
  run?: { run: string; name: string };
  /** Default: the whole run. */
  task?: string;
  /** Default: all the items of a mapped task. */
  item?: number;
  /** The run or some of the task's items have failed, so its failures are the likely target. */
  failed?: boolean;
  /** The signal that the task waits for. */
  signal?: string;
  onClose: () => void;
}

export function AmendDialog({
  action,
  dag,
  run,
  task,
  item,
  signal,
  onClose,
  ...initial
}: AmendProps): ReactNode {
  const [range, setRange] = useState<Range>({});
  const [state, setState] = useState('success');
  const [upstream, setUpstream] = useState(false);
  const [downstream, setDownstream] = useState(action === 'clear');
  const [failed, setFailed] = useState(initial.failed ?? false);
  const [sameCode, setSameCode] = useState(false);
  const [note, setNote] = useState('');
  const runs = { dag, ...(run ? { id: run.run } : { from: range.from, to: range.to }) };
  const tasks = task ?? range.tasks?.trim();
  const selection = { ...runs, failed, ...(tasks && { tasks, item, upstream, downstream }) };

  function send(how: { dryRun?: boolean; note?: string }, token?: string): Promise<Amendment[]> {
    return allPages((cursor) => {
      if (action === 'cancel') return call(action, { ...runs, ...how, cursor });
      const request = { ...selection, ...how, token, cursor };
      return action === 'mark' ? call(action, { ...request, state }) : call(action, { ...request, sameCode });
    });
  }
  const isWhole = run !== undefined || Boolean(range.from && range.to);
  const isSettled = useSettled(JSON.stringify(range)) === JSON.stringify(range);
  const preview = usePreview(
    [action, selection, state, sameCode],
    isWhole && isSettled ? () => send({ dryRun: true }) : undefined,
  );
  const amend = useConfirm(preview, (shown) => send({ note }, shown.at(-1)?.token).then(onClose));
  const count = countOwn(preview.data ?? []);
  const field = (name: keyof Range): { value: string; onChange: (text: string) => void } => ({
    value: range[name] ?? '',
    onChange: (text) => setRange({ ...range, [name]: text }),
  });

  return (
    <Dialog
      title={`${VERBS[action]} ${task ? withItem({ task, item }) : run ? `the run ${run.name}` : `runs of ${dag}`}`}
      action={count > 0 ? `${VERBS[action]} ${countOf(count, 'task')}` : VERBS[action]}
      ready={count > 0}
      change={amend}
      onClose={onClose}
    >
      {!run && (
        <>
          <Field label="Start" {...field('from')} placeholder="YYYY-MM-DD" />
          <Field label="End" {...field('to')} placeholder="YYYY-MM-DD" hint="Included." />
          {action !== 'cancel' && <Field label="Tasks" {...field('tasks')} placeholder="Every task" />}
        </>
      )}
      {action === 'mark' && (
        <Segments
          label="Mark as"
          value={state}
          onChange={(chosen) => {
            setState(chosen);
            amend.reset();
          }}
          options={[
            ['success', 'Success'],
            ['failed', 'Failed'],
            ['skipped', 'Skipped'],
          ]}
        />
      )}
      {action === 'mark' && state === 'success' && signal && (
        <p className="callout" data-state="at_risk">
          A mark gives the wait no output. If a later task needs the payload, send the signal “{signal}”
          instead.
        </p>
      )}
      {action !== 'cancel' && (
        <div className="row wide">
          {tasks && <Check label="Upstream" value={upstream} onChange={setUpstream} />}
          {tasks && <Check label="Downstream" value={downstream} onChange={setDownstream} />}
          <Check label="Only what failed" value={failed} onChange={setFailed} />
          {action === 'clear' && (
            <Check label="Same code as before" value={sameCode} onChange={setSameCode} />
          )}
        </div>
      )}
      <div className="preview stack">
        {isWhole && (
          <Loaded query={preview}>
            {(pages) => <AmendPreview pages={pages} effect={EFFECTS[action]} />}
          </Loaded>
        )}
      </div>
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  );
}
