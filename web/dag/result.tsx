/** How every drawn view tells of a result: its state, whether a person marked it, and whether it is stale. */
import type { ReactNode } from 'react';
import type { ItemCounts } from '../api/types.ts';
import { looks, type State } from '../ui/states.ts';
import { countOf } from '../ui/words.ts';

export interface Result {
  state: State;
  marked?: boolean;
  /** Why it is stale. */
  stale?: string;
}

export function stateInWords({ state, marked }: Result): string {
  return marked ? `${looks[state].label} (marked)` : looks[state].label;
}

export function withStale(words: string, stale: string | undefined): string {
  return stale ? `${words}. Stale: ${stale}` : words;
}

/** Such as `58/60 items · 2 failed`. */
export function itemsInWords({ total, ...counts }: ItemCounts): string {
  const { success = 0, failed = 0 } = counts;
  const done = Object.keys(counts).length > 0 && success < total ? `${success.toLocaleString('en-US')}/` : '';
  return `${done}${countOf(total, 'item')}${failed > 0 ? ` · ${failed.toLocaleString('en-US')} failed` : ''}`;
}

/** The attributes that `result.css` draws by. */
export function lookOf({ state, marked, stale }: Result): Record<string, string | undefined> {
  return {
    'data-state': state,
    'data-marked': marked ? '' : undefined,
    'data-stale': stale ? '' : undefined,
  };
}

export function ResultMark({ result }: { result: Result }): ReactNode {
  const label = withStale(stateInWords(result), result.stale);
  return <span className="mark" {...lookOf(result)} role="img" aria-label={label} title={label} />;
}

interface ResultLegendProps {
  states?: readonly State[];
  /** The view does not tell marks. */
  unmarked?: boolean;
  children?: ReactNode;
}

export function ResultLegend({ states = [], unmarked, children }: ResultLegendProps): ReactNode {
  const keys = new Map<string, Result>(states.map((state) => [looks[state].label, { state }]));
  if (!unmarked) keys.set('Marked', { state: 'success', marked: true });
  keys.set('Stale', { state: 'success', stale: 'yes' });
  return (
    <ul className="legend" aria-label="Legend">
      {children}
      {[...keys].map(([label, result]) => (
        <li key={label}>
          <span className="mark" {...lookOf(result)} />
          {label}
        </li>
      ))}
    </ul>
  );
}
