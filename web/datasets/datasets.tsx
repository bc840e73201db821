import { lazy, type ReactNode, Suspense } from 'react';
import { pace, useReadAll } from '../api/queries.ts';
import { RefreshButton } from '../backfill/new-refresh.tsx';
import { useDags } from '../home/use-dags.ts';
import { useParameter } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { Card, Page } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { DatasetTable } from './dataset-table.tsx';
import { StaleResults } from './stale-results.tsx';

const LineageMap = lazy(async () => ({ default: (await import('./lineage-map.tsx')).LineageMap }));

export function Datasets(): ReactNode {
  const [typed, setDag] = useParameter('dag');
  const dag = typed || undefined;
  const dags = useDags().data?.items;
  const datasets = useReadAll('listDatasets', {}, { every: pace.slow });
  const options = [['', 'Every DAG'] as const, ...(dags ?? []).map((one) => [one.dag, one.dag] as const)];
  const isStale = dags?.some((one) => one.stale && one.dag === (dag ?? one.dag));
  return (
    <Page
      title="Datasets"
      actions={
        <>
          <Select label="DAG" value={typed} onChange={setDag} options={options} />
          {isStale && <RefreshButton dag={dag} />}
        </>
      }
    >
      <Card title="What is made from what">
        <Loaded query={datasets}>
          {({ items }) => (
            <Suspense>{dags && <LineageMap dags={dags} datasets={items} around={dag} />}</Suspense>
          )}
        </Loaded>
      </Card>
      <Card title="Stale results">
        <StaleResults dag={dag} />
      </Card>
      {Boolean(datasets.data?.items.length) && (
        <Card title="Every dataset">
          <DatasetTable datasets={datasets.data?.items ?? []} />
        </Card>
      )}
    </Page>
  );
}
