import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useRead } from '../api/queries.ts';
import type { Input, ItemCounts, TaskState } from '../api/types.ts';
import { withQuery } from '../shell/address.ts';
import { Mark } from '../ui/badge.tsx';
import { SearchBox, Segments } from '../ui/controls.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { countOf, withItem } from '../ui/words.ts';
import { statesIn } from './item-counts.tsx';

const PAGE = 50;

/** A mapped task's items, the failed ones first. Each leads to its own panel. */
export function Items({ of, counts }: { of: Input<'listItems'>; counts: ItemCounts }): ReactNode {
  const [state, setState] = useState<TaskState | ''>('');
  const [typed, setTyped] = useState('');
  const search = useSettled(typed.trim()) || undefined;
  const [cursors, setCursors] = useState<string[]>([]);
  const query = useRead(
    'listItems',
    { ...of, state: state || undefined, search, order: 'failedFirst', limit: PAGE, cursor: cursors.at(-1) },
    { steady: true, version: JSON.stringify(counts) },
  );
  const kept = Object.fromEntries(new URLSearchParams(location.search));
  if (counts.total === 0) return <Empty title="No items">Its list is empty.</Empty>;
  return (
    <section className="items stack" aria-label="Items">
      <Segments<TaskState | ''>
        label="Items to show"
        value={state}
        onChange={(chosen) => {
          setState(chosen);
          setCursors([]);
        }}
        options={[
          ['', countOf(counts.total, 'item')],
          ...statesIn(counts).map((one) => [one.state, one.words] as const),
        ]}
      />
      <SearchBox
        label="Search items"
        value={typed}
        onChange={(text) => {
          setTyped(text);
          setCursors([]);
        }}
      />
      <Loaded query={query}>
        {({ items, next }) => (
          <>
            {items.length === 0 && <p className="muted">No item matches.</p>}
            <ul className="causes">
              {items.map(({ index, value, tries, reason, marked, state: own }) => (
                <li key={index}>
                  <Mark state={own} />
                  <div className="grow">
                    <Link
                      className="name"
                      href={withQuery(location.pathname, { ...kept, try: undefined, item: String(index) })}
                    >
                      {withItem({ task: of.task, item: index })}
                    </Link>{' '}
                    <code>{value}</code> {tries > 1 && <small>{countOf(tries, 'try', 'tries')}</small>}
                    {marked && <span className="chip">Marked by hand</span>}
                    {reason && <p>{reason}</p>}
                  </div>
                </li>
              ))}
            </ul>
            {(next !== undefined || cursors.length > 0) && (
              <div className="row">
                <button
                  className="button"
                  disabled={cursors.length === 0}
                  onClick={() => setCursors(cursors.slice(0, -1))}
                >
                  Previous
                </button>
                <button
                  className="button"
                  disabled={!next || query.isPlaceholderData}
                  onClick={() => next && setCursors([...cursors, next])}
                >
                  Next
                </button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}
