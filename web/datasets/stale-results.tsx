import type { ReactNode } from 'react';
import { call } from '../api/call.ts';
import { PlaceLink } from '../operations/place-link.tsx';
import { More } from '../ui/more.tsx';
import { Table } from '../ui/table.tsx';

export function StaleResults({ dag }: { dag?: string }): ReactNode {
  return (
    <More of={['listStale', dag]} read={(cursor) => call('listStale', { dag, cursor })}>
      {(results) =>
        results.length === 0 ? (
          <p className="padded muted">Nothing is stale.</p>
        ) : (
          <div className="short">
            <Table
              label="Stale results"
              rows={results}
              columns={{
                Task: (one) => <PlaceLink dag={one.dag} run={one.run} task={one.task} />,
                Run: ({ name }) => name,
                Because: ({ reason }) => reason,
              }}
            />
          </div>
        )
      }
    </More>
  );
}
