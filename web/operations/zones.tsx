import { type ReactNode, useState } from 'react';
import { useRead } from '../api/queries.ts';
import type { Input } from '../api/types.ts';
import { Field } from '../ui/controls.tsx';
import { Card } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Table } from '../ui/table.tsx';
import { dollars } from '../ui/words.ts';

export function Zones(): ReactNode {
  const [types, setTypes] = useState('');
  const [workers, setWorkers] = useState('');
  const [driver, setDriver] = useState('');
  const [asked, setAsked] = useState<Input<'rankZones'>>();
  const query = useRead('rankZones', asked, { every: false });
  return (
    <Card title="Where a cluster is cheapest now">
      <form
        className="pair padded"
        onChange={() => setAsked(undefined)}
        onSubmit={(event) => {
          event.preventDefault();
          setAsked({
            types,
            workers: workers.trim() ? Number(workers) : undefined,
            driver: driver.trim() || undefined,
          });
        }}
      >
        <Field label="Instance types" value={types} onChange={setTypes} placeholder="r5.xlarge, r6g.xlarge" />
        <Field label="Workers" value={workers} onChange={setWorkers} placeholder="Optional" />
        <Field label="Driver’s type" value={driver} onChange={setDriver} placeholder="Optional" />
        <div className="row">
          <button className="button" disabled={types.trim() === ''}>
            Rank the zones
          </button>
        </div>
      </form>
      {asked && (
        <Loaded query={query}>
          {({ items }) => (
            <Table
              label="Zones"
              rows={items}
              columns={{
                Zone: ({ zone, short }) => (
                  <>
                    {zone} {short && <span className="chip">lately short of capacity</span>}
                  </>
                ),
                Type: ({ type }) => type,
                Workers: (one) => one.workers,
                'An hour': ({ price }) => dollars(price),
                'Mean of the zones': ({ meanPrice }) => dollars(meanPrice),
              }}
            />
          )}
        </Loaded>
      )}
    </Card>
  );
}
