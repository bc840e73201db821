import { mapValues } from 'es-toolkit/object';
import type { ReactNode } from 'react';
import type { GraphTask, Output, Try } from '../api/types.ts';
import { ReleaseLinks } from '../releases/release-links.tsx';
import { useParameter } from '../shell/address.ts';
import { Elapsed, Time } from '../time/time.tsx';
import { Mark } from '../ui/badge.tsx';
import { Segments } from '../ui/controls.tsx';
import { Facts, Json } from '../ui/layout.tsx';
import { Empty } from '../ui/loaded.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';
import { countOf } from '../ui/words.ts';
import { Items } from './items.tsx';
import { TryLog } from './log.tsx';
import { remoteFacts } from './remote-facts.tsx';
import { TaskOutput } from './task-output.tsx';

const TABS = [
  ['', 'Log'],
  ['output', 'Output'],
  ['templates', 'Templates'],
  ['conf', 'Config'],
  ['settings', 'Settings'],
] as const;

export function Tries({ history, spec }: { history: Output<'getTask'>; spec?: GraphTask }): ReactNode {
  const { dag, run: id, task, item, items, tries, timezone, state, templates, links = {} } = history;
  const [wanted, setTry] = useParameter('try');
  const [tab, setTab] = useParameter('tab');
  const shown = tries.find((one) => String(one.try) === wanted) ?? tries.at(-1);
  const noTry = (
    <Empty title="No try yet">
      {history.kind === 'wait' ? 'A wait runs no code.' : 'It has not started in this run.'}
    </Empty>
  );
  return (
    <>
      {tries.length > 1 && (
        <div className="segments" role="group" aria-label="Tries">
          {tries.map((one) => (
            <button
              key={one.try}
              aria-pressed={one === shown}
              onClick={() => setTry(one === tries.at(-1) ? '' : String(one.try))}
            >
              <Mark state={one.state} /> Try {one.try}
            </button>
          ))}
        </div>
      )}
      {shown && <TryFacts dag={dag} of={shown} zone={timezone} earlier={shown !== tries.at(-1)} />}
      {Object.keys(links).length > 0 && (
        <Facts facts={mapValues(links, (url) => typeof url === 'string' && <OutsideLink url={url} />)} />
      )}
      <Segments
        label="Show"
        value={tab}
        onChange={setTab}
        options={TABS.filter(([one]) => one !== 'templates' || templates).map(([one, name]) => [
          one,
          one === '' && items ? 'Items' : name,
        ])}
      />
      {tab === '' && items && <Items of={{ dag, id, task }} counts={items} />}
      {tab === '' &&
        !items &&
        (shown ? <TryLog key={shown.try} of={{ dag, id, task, item, try: shown.try }} /> : noTry)}
      {tab === 'output' && (
        <TaskOutput of={{ dag, id, task, item }} version={`${state} ${tries.at(-1)?.try ?? 0}`} />
      )}
      {tab === 'templates' && <Templates of={templates} />}
      {tab === 'conf' && (shown ? <Json label="Config" value={shown.conf} /> : noTry)}
      {tab === 'settings' &&
        (spec ? <Settings of={spec} /> : <Empty title="The deployed DAG no longer has this task" />)}
    </>
  );
}

function TryFacts({
  dag,
  of: one,
  zone,
  earlier,
}: {
  dag: string;
  of: Try;
  zone: string;
  earlier: boolean;
}): ReactNode {
  return (
    <Facts
      facts={{
        Started: (
          <>
            <Time at={one.startedAt} zone={zone} as="full" /> <small>by {one.origin}</small>
          </>
        ),
        Release: one.release && <ReleaseLinks dag={dag} release={one.release} />,
        Duration: (
          <>
            <Elapsed from={one.startedAt} to={one.endedAt} />{' '}
            {one.queuedAt && (
              <small>
                after <Elapsed from={one.queuedAt} to={one.startedAt} /> in the queue
              </small>
            )}
          </>
        ),
        Rescheduled: one.reschedules > 0 && countOf(one.reschedules, 'time'),
        ...remoteFacts(one),
        Reason: earlier && one.reason,
      }}
    />
  );
}

function Templates({ of: fields = {} }: { of?: Record<string, unknown> }): ReactNode {
  return Object.entries(fields).map(([name, value]) => (
    <div key={name}>
      <small>{name}</small>
      <pre className="text" role="region" aria-label={name} tabIndex={0}>
        {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
      </pre>
    </div>
  ));
}

function Settings({ of: task }: { of: GraphTask }): ReactNode {
  return (
    <Facts
      facts={{
        Kind: task.kind,
        Rule: <code>{task.rule}</code>,
        Retries: task.retries,
        Timeout: task.timeout ?? 'None',
        Deadline: task.deadline,
        Pools: Object.entries(task.pools ?? {})
          .map(([pool, amount]) => `${amount} of ${pool}`)
          .join(', '),
        Shadow: task.shadow && 'It holds nothing up',
        Failure: task.allowFailure && 'Allowed',
        'Latest only': task.latestOnly && 'It is skipped once a later interval has ended',
        Past: task.dependsOnPast && 'It waits for the interval before',
      }}
    />
  );
}
