import type { ReactNode } from 'react';
import type { Dag, Deadline } from '../api/types.ts';
import { hrefOf, withQuery } from '../shell/address.ts';
import { Time } from '../time/time.tsx';
import { byUrgency, type State } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';

export interface Trouble {
  dag: string;
  state: State;
  title: string;
  words: ReactNode;
  href: string;
}

/** The deadline that stands for a DAG. */
export function worstDeadline({ deadlines }: Dag): Deadline | undefined {
  return deadlines.toSorted((a, b) => byUrgency(a.state, b.state))[0];
}

/** Each counts until it is repaired, whatever later runs do. */
export function troublesOf(known: Dag): Trouble[] {
  const { dag, absent, failed, blocked, stale } = known;
  if (absent) return [];
  const { count, more, oldest } = failed;
  const troubles: (Omit<Trouble, 'dag'> | undefined | null)[] = [
    deadlineTrouble(known),
    oldest && {
      state: 'failed',
      title: 'Run failed',
      words:
        count > 1
          ? `${more ? 'Over ' : ''}${countOf(count, 'run')} failed, the oldest for ${oldest.name}`
          : `The run ${oldest.name} failed`,
      href: hrefOf({ dag, run: oldest.run }),
    },
    blocked && {
      state: 'waiting',
      title: 'Held up',
      words: `The run ${blocked.name} depends on an earlier one, which nothing is working on`,
      href: hrefOf({ dag, run: blocked.run }),
    },
    stale && {
      state: 'stale',
      title: 'Stale',
      words: `${stale.more ? 'At least ' : ''}${countOf(stale.runs, 'run')} out of date, since ${stale.oldest.name}`,
      href: withQuery('/datasets', { dag }),
    },
  ];
  return troubles.flatMap((trouble) => (trouble ? { ...trouble, dag } : []));
}

function deadlineTrouble(known: Dag): Omit<Trouble, 'dag'> | undefined {
  const { dag, timezone, openDeadlines } = known;
  const deadline = worstDeadline(known);
  if (deadline?.state !== 'missed' && deadline?.state !== 'at_risk') return undefined;
  const { state, run, task, name, at, expectedAt } = deadline;
  return {
    state,
    title: state === 'missed' ? 'Deadline missed' : 'Deadline at risk',
    words: (
      <>
        {task ? `${task} of ${name}` : `The run ${name}`} {state === 'missed' ? 'was' : 'is'} due{' '}
        <Time at={at} zone={timezone} />
        {expectedAt && (
          <>
            , and is expected <Time at={expectedAt} zone={timezone} />
          </>
        )}
        {openDeadlines > 1 && `. In all, ${countOf(openDeadlines, 'deadline')} are missed or undecided`}
      </>
    ),
    href: hrefOf({ dag, run, task }),
  };
}
