import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Output } from '../api/types.ts';
import { hrefOf, type Place } from '../shell/address.ts';
import { Mark } from '../ui/badge.tsx';
import { withItem } from '../ui/words.ts';

/** Why a task or a run stands as it does, and the tasks that are the cause. */
export function Why({
  why: { state, reason, causes, run, task, stale },
  place,
}: {
  why: Output<'why'>;
  place: Place;
}): ReactNode {
  if (state === 'success' && task && !stale) return null;
  return (
    <section className="callout" data-state={stale && state === 'success' ? 'stale' : state} aria-label="Why">
      <p>{reason}</p>
      {causes.length > 0 && (
        <ul className="causes">
          {causes.map((cause) => (
            <li key={[cause.dag, cause.run, cause.task, cause.item].join(' ')}>
              <Mark state={cause.state} />
              <div>
                <Link
                  className="name"
                  href={hrefOf({
                    ...place,
                    dag: cause.dag ?? place.dag,
                    run: cause.run ?? run,
                    task: cause.task,
                    item: cause.item,
                  })}
                >
                  {[cause.dag, cause.name, withItem(cause)].filter(Boolean).join(' › ')}
                </Link>
                <p>{cause.reason}</p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
