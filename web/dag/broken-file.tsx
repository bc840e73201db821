import type { ReactNode } from 'react';
import type { Dag, Output } from '../api/types.ts';

type Mistake = Output<'listMistakes'>['items'][number];

export function placeOf({ file = 'The project', line }: Mistake): string {
  return line ? `${file}:${line}` : file;
}

export function BrokenFile({ dag: { mistakes } }: { dag: Dag }): ReactNode {
  return (
    mistakes && (
      <div className="callout" data-state="failed" role="alert">
        <strong>Its file no longer loads.</strong> The schedule runs the last version that did, and nothing
        can be started or cleared until the file is mended.
        {mistakes.map((mistake, at) => (
          <p key={at}>
            <code>{placeOf(mistake)}</code> {mistake.message}
          </p>
        ))}
      </div>
    )
  );
}
