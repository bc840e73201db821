/** The preview of a backfill or a refresh. Its token is kept in the address, so that a reload cannot start it twice. */
import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { NoteField } from '../actions/note-field.tsx';
import { useConfirm, usePreview } from '../api/queries.ts';
import type { BackfillPreview } from '../api/types.ts';
import { setParameters, useParameter } from '../shell/address.ts';
import { formatSpan } from '../time/format.ts';
import { Card, Figures } from '../ui/layout.tsx';
import { Empty, Loaded, Refusal } from '../ui/loaded.tsx';
import { More } from '../ui/more.tsx';
import { Table } from '../ui/table.tsx';
import { countOf, inConsoleWords } from '../ui/words.ts';
import { Parameters } from './parameters.tsx';

interface ConfirmationProps {
  preview: (more: { token?: string; cursor?: string; limit?: number }) => Promise<BackfillPreview>;
  confirm: (more: { token: string; note: string }) => Promise<{ id: string }>;
  /** A preview that has just been made. */
  fresh?: BackfillPreview;
  onEdit: () => void;
}

export function Confirmation({ preview, confirm, fresh, onEdit }: ConfirmationProps): ReactNode {
  const [kept] = useParameter('token');
  const [note, setNote] = useState('');
  const query = usePreview(['backfill'], () => preview({ token: kept || undefined }), fresh);
  const { token, started, taskInstances = 0 } = query.data ?? {};
  useEffect(() => {
    if (started) navigate(`/backfills/${started}`, { replace: true });
    else if (token) setParameters({ token });
  }, [token, started]);
  const start = useConfirm(query, async (shown) => {
    const { id } = await confirm({ token: shown.token, note });
    navigate(`/backfills/${id}`, { replace: true });
  });
  return (
    <>
      <Loaded query={query}>{(shown) => <Preview shown={shown} preview={preview} />}</Loaded>
      <NoteField value={note} onChange={setNote} />
      <Refusal error={start.error} />
      <div className="row end">
        <button className="button" autoFocus onClick={onEdit}>
          <ArrowLeft size={14} /> Edit
        </button>
        <button
          className="button primary"
          disabled={taskInstances === 0 || start.isPending}
          onClick={() => start.mutate()}
        >
          Run {countOf(taskInstances, 'task instance')}
        </button>
      </div>
    </>
  );
}

function Preview({
  shown,
  preview,
}: { shown: BackfillPreview } & Pick<ConfirmationProps, 'preview'>): ReactNode {
  const { token, intervals, taskInstances, atOnce, estimateSeconds, notes, refresh, instances } = shown;
  return (
    <>
      <Figures
        figures={{
          [refresh ? 'Runs' : 'Intervals']: intervals.toLocaleString('en-US'),
          'Task instances': taskInstances.toLocaleString('en-US'),
          'Runs at once': atOnce.runs,
          Estimate: estimateSeconds === null ? 'Unknown' : formatSpan(estimateSeconds * 1_000),
        }}
      />
      {notes.map((note) => (
        <p key={note} className="callout" data-state="at_risk">
          {inConsoleWords(note)}
        </p>
      ))}
      <div className="pair">
        <Parameters of={shown} limits={atOnce.limits} />
        <Card title="Task instances">
          <More
            key={token}
            of={['instances', token]}
            fixed={instances}
            total={taskInstances}
            read={async (cursor) => (await preview({ cursor, limit: 500 })).instances}
          >
            {(rows) => (
              <div className="short">
                {rows.length === 0 ? (
                  <Empty title="There is nothing to run" />
                ) : (
                  <Table
                    label="Task instances"
                    rows={rows}
                    columns={{
                      DAG: refresh && (({ dag }) => dag),
                      Run: ({ name }) => name,
                      Task: ({ task }) => task,
                    }}
                  />
                )}
              </div>
            )}
          </More>
        </Card>
      </div>
    </>
  );
}
