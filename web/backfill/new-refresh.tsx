import { ArrowRight, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { call } from '../api/call.ts';
import { useMayAct } from '../api/queries.ts';
import { setParameters, withQuery } from '../shell/address.ts';
import { Field } from '../ui/controls.tsx';
import { Confirmation } from './confirmation.tsx';
import { capacityOf, type Draft, useDraft } from './draft.ts';
import { OperatorsPage } from './operators-page.tsx';

export function RefreshButton({ dag }: { dag?: string }): ReactNode {
  return (
    useMayAct() && (
      <Link className="button" href={withQuery('/backfills/refresh', { dag })}>
        <RefreshCw size={14} /> Refresh
      </Link>
    )
  );
}

/** It opens on its preview, as most refreshes need nothing typed. */
export function NewRefresh(): ReactNode {
  const [draft, change] = useDraft();
  const [isEdited, setEdited] = useState(false);
  const [dag, from, to] = [draft.dag, draft.from, draft.to].map((text) => text.trim() || undefined);
  const request = { dag, from, to, ...capacityOf(draft) };
  const field = (name: keyof Draft): { value: string; onChange: (text: string) => void } => ({
    value: draft[name],
    onChange: (text) => change({ [name]: text }),
  });
  return (
    <OperatorsPage title="Refresh what is stale">
      {isEdited ? (
        <form
          className="card form"
          onSubmit={(event) => {
            event.preventDefault();
            setEdited(false);
          }}
        >
          <Field label="DAG" {...field('dag')} placeholder="Every DAG" />
          <div className="pair">
            <Field label="Start" {...field('from')} placeholder="The first that is stale" />
            <Field label="End" {...field('to')} placeholder="The last" />
            <Field label="Runs at once" {...field('maxRuns')} placeholder="16" />
            <Field label="Workers to borrow" {...field('workers')} placeholder="0" />
          </div>
          <div className="row end">
            <button className="button primary">
              Preview <ArrowRight size={14} />
            </button>
          </div>
        </form>
      ) : (
        <Confirmation
          preview={(more) => call('previewRefresh', { ...request, ...more })}
          confirm={(more) => call('confirmRefresh', { ...request, ...more })}
          onEdit={() => {
            setParameters({ token: '' });
            setEdited(true);
          }}
        />
      )}
    </OperatorsPage>
  );
}
