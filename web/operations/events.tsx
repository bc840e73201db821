import { type ReactNode, useState } from 'react';
import { useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { useDags } from '../home/use-dags.ts';
import { setParameters, useParameter } from '../shell/address.ts';
import { CallbackLog } from '../task/log.tsx';
import { Time } from '../time/time.tsx';
import { Badge } from '../ui/badge.tsx';
import { Check, Select } from '../ui/controls.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { countOf } from '../ui/words.ts';
import { PlaceLink } from './place-link.tsx';

type Delivery = Output<'listEvents'>['items'][number]['deliveries'][number];

const KINDS = [
  ['', 'Any event'],
  ['task', 'Of tasks'],
  ['run', 'Of runs'],
  ['deadline', 'Of deadlines'],
  ['backfill', 'Of backfills'],
  ['job', 'Of remote jobs'],
  ['worker', 'Of workers'],
] as const;

export function Events(): ReactNode {
  const [[dag], [type], [failing]] = [useParameter('dag'), useParameter('type'), useParameter('failing')];
  const filter = { dag: dag || undefined, type: type || undefined, failing: failing ? true : undefined };
  const query = useRead('listEvents', { ...filter, cursor: useCursor() });
  const dags = useDags().data?.items.map((one) => [one.dag, one.dag] as const) ?? [];
  const set = (name: string) => (value: string) => setParameters({ [name]: value, until: '' });
  return (
    <>
      <div className="row wide">
        <Select label="DAG" value={dag} onChange={set('dag')} options={[['', 'Any DAG'], ...dags]} />
        <Select<string> label="Event" value={type} onChange={set('type')} options={KINDS} />
        <Check
          label="Only those whose callback fails"
          value={failing !== ''}
          onChange={(on) => set('failing')(on ? 'yes' : '')}
        />
      </div>
      <div className="card">
        <Loaded query={query}>
          {({ items, next }) =>
            items.length > 0 ? (
              <Table
                label="Events"
                rows={items}
                keyOf={({ event }) => event.id}
                columns={{
                  When: ({ event }) => <Time at={event.at} />,
                  Event: ({ event }) => <span className="chip">{event.type}</span>,
                  Of: ({ event }) =>
                    event.dag && (
                      <>
                        <PlaceLink dag={event.dag} run={event.run} task={event.task} />
                        <div>{event.runName ?? event.run}</div>
                      </>
                    ),
                  Reason: ({ event }) => (
                    <small className="long">
                      {event.reason} {event.remediation}
                    </small>
                  ),
                  Told: ({ deliveries }) => deliveries.map((one) => <Told key={one.to} {...one} />),
                }}
              />
            ) : dag || type || failing ? (
              <Empty title="No event matches">{next && 'Older ones have not been searched yet.'}</Empty>
            ) : (
              <Empty title="No event yet">
                Failures and missed deadlines are recorded here, with who was told.
              </Empty>
            )
          }
        </Loaded>
      </div>
      <Pager next={query.data?.next} />
    </>
  );
}

function Told({ to, state, failures, reason, log }: Delivery): ReactNode {
  const [open, setOpen] = useState(false);
  const look =
    state === 'done' ? 'success' : state === 'failed' ? 'failed' : failures > 0 ? 'retrying' : 'queued';
  const outlook = {
    pending: ', and will be tried again',
    failed: ', and was given up',
    done: ', and then got through',
  };
  return (
    <div>
      <Badge state={look}>{to}</Badge>{' '}
      {failures > 0 && (
        <small className="long">
          It failed {countOf(failures, 'time')}
          {outlook[state]}. {reason}
        </small>
      )}
      {log && look !== 'queued' && (
        <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
          <summary>Log</summary>
          {open && <CallbackLog of={{ id: log, try: state === 'done' ? undefined : failures }} />}
        </details>
      )}
    </div>
  );
}
