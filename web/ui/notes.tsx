import type { ReactNode } from 'react';
import type { Output } from '../api/types.ts';
import { Time } from '../time/time.tsx';
import { Markdown } from './markdown.tsx';

/** What people said of their changes. */
export function Notes({ notes = [], zone }: { notes: Output<'why'>['notes']; zone?: string }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <ul className="notes" aria-label="Notes">
      {notes.map(({ at, who, action, note }, index) => (
        <li key={index}>
          <small>
            {who} · {action} · <Time at={at} zone={zone} as="full" />
          </small>
          <Markdown text={note} />
        </li>
      ))}
    </ul>
  );
}
