import { type ReactNode, useState } from 'react';
import type { Dag } from '../api/types.ts';
import { UnheardAlarms } from '../operations/checks.tsx';
import { useParameter } from '../shell/address.ts';
import { SearchBox, Segments, Select } from '../ui/controls.tsx';
import { Page } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { isAtWork } from '../ui/states.ts';
import { contains } from '../ui/words.ts';
import { Attention } from './attention.tsx';
import { DagTable } from './dag-table.tsx';
import { troublesOf } from './troubles.tsx';
import { useDags } from './use-dags.ts';

const AT_A_TIME = 100;

const filters = {
  All: () => true,
  Attention: (dag) => troublesOf(dag).length > 0 || dag.mistakes !== undefined,
  Running: (dag) => dag.runs.some(({ state }) => isAtWork(state)),
  Paused: (dag) => dag.paused,
} satisfies Record<string, (dag: Dag) => boolean>;

export function Home(): ReactNode {
  return (
    <Page title="DAGs">
      <UnheardAlarms />
      <Loaded query={useDags()}>
        {({ items }) => (
          <>
            <Attention dags={items} />
            {items.length > 0 ? (
              <DagList dags={items} />
            ) : (
              <Empty title="No DAG has loaded">
                Export one from a file in <code>dags/</code>, or run <code>millrace init</code> for a starter.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function optionsOf(any: string, values: readonly string[]): [string, string][] {
  return [['', any], ...[...new Set(values)].sort().map((value): [string, string] => [value, value])];
}

function DagList({ dags }: { dags: readonly Dag[] }): ReactNode {
  const [search, setSearch] = useParameter('q');
  const [show, setShow] = useParameter('show');
  const [tag, setTag] = useParameter('tag');
  const [owner, setOwner] = useParameter('owner');
  const [most, setMost] = useState(AT_A_TIME);
  const [filter, passes] = Object.entries(filters).find(([name]) => name === show) ?? ['All', filters.All];
  const found = dags
    .filter((dag) => passes(dag) && (!tag || dag.tags.includes(tag)) && (!owner || dag.owner === owner))
    .filter((dag) => contains([dag.dag, dag.owner, dag.description, ...dag.tags].join(' '), search))
    .sort((a, b) => Number(filters.Attention(b)) - Number(filters.Attention(a)));
  return (
    <>
      <div className="row">
        <SearchBox label="Search DAGs" value={search} onChange={setSearch} />
        <Segments
          label="Show"
          value={filter}
          onChange={setShow}
          options={Object.entries(filters).map(([name, test]) => [
            name,
            `${name} ${dags.filter(test).length}`,
          ])}
        />
        <span className="grow" />
        <Select
          label="Owner"
          value={owner}
          onChange={setOwner}
          options={optionsOf(
            'Any owner',
            dags.flatMap((dag) => dag.owner ?? []),
          )}
        />
        <Select
          label="Tag"
          value={tag}
          onChange={setTag}
          options={optionsOf(
            'Any tag',
            dags.flatMap((dag) => dag.tags),
          )}
        />
      </div>
      <div className="card">
        {found.length > 0 ? (
          <DagTable dags={found.slice(0, most)} />
        ) : (
          <Empty title="No DAG matches">Try fewer words or filters.</Empty>
        )}
      </div>
      {found.length > most && (
        <button className="button" onClick={() => setMost(most + AT_A_TIME)}>
          Show more of the other {found.length - most}
        </button>
      )}
    </>
  );
}
