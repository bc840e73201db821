import { lazy, type ReactNode, Suspense } from 'react';
import { useRead } from '../api/queries.ts';
import { useParameter } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { Card, Chips } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { DagChanges } from './dag-changes.tsx';

const SourceChanges = lazy(async () => ({ default: (await import('./source-changes.tsx')).SourceChanges }));

interface DifferenceProps {
  from: string;
  releases: readonly { release: string }[];
}

export function Difference({ from, releases }: DifferenceProps): ReactNode {
  const [to, setTo] = useParameter('to');
  const query = useRead('compareReleases', { from, to: to || undefined }, { every: false });
  const others = releases
    .filter(({ release }) => release !== from)
    .map(({ release }) => [release, release] as const);
  return (
    <Card
      title={`From ${from} to`}
      aside={
        <Select
          label="Newer release"
          value={to}
          onChange={setTo}
          options={[['', 'The current release'], ...others]}
        />
      }
    >
      <Loaded query={query}>
        {(diff) => (
          <div className="stack padded">
            <DagChanges dags={diff.dags} />
            {Object.entries({ 'Other contents': diff.layers, Settings: diff.settings }).map(
              ([what, names]) =>
                names.length > 0 && (
                  <p key={what}>
                    {what} that differ: <Chips names={names} />
                  </p>
                ),
            )}
            {diff.layers.includes('sources') && (
              <Suspense>
                <SourceChanges diff={diff} />
              </Suspense>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
