import { Database } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import type { Dag, Dataset } from '../api/types.ts';
import { hrefOf } from '../shell/address.ts';
import { Mark } from '../ui/badge.tsx';
import { Empty } from '../ui/loaded.tsx';
import { BOX, type Edge, edgesAround, edgesOf, layOut } from './lineage.ts';
import { StaleBadge } from './stale-badge.tsx';

/** Laying out more would take seconds, and nobody could read it. */
const EDGES_DRAWN = 600;

interface LineageMapProps {
  dags: readonly Dag[];
  datasets: readonly Dataset[];
  /** Only what leads to this DAG, or on from it. */
  around?: string;
}

export function LineageMap({ dags, datasets, around }: LineageMapProps): ReactNode {
  const all = edgesOf(dags, datasets);
  const edges = around ? edgesAround(all, `dag ${around}`) : all;
  // The DAGs are read anew every few seconds, and their links seldom change.
  const shape = edges.length > 0 && edges.length <= EDGES_DRAWN ? JSON.stringify(edges) : undefined;
  const map = useMemo(() => (shape === undefined ? shape : layOut(JSON.parse(shape) as Edge[])), [shape]);
  if (!map)
    return edges.length > 0 ? (
      <Empty title="There is too much to draw">Choose a DAG with fewer links around it.</Empty>
    ) : (
      <Empty title="Nothing is linked yet">
        Give tasks <code>reads</code> and <code>writes</code>, or let one DAG wait for another.
      </Empty>
    );
  const dagsById = new Map(dags.map((dag) => [`dag ${dag.dag}`, dag]));
  const datasetsById = new Map(datasets.map((dataset) => [`dataset ${dataset.name}`, dataset]));
  return (
    <div className="lineage" role="region" aria-label="Map" tabIndex={0}>
      <svg width={map.width} height={map.height} aria-hidden>
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {map.lines.map((points, at) => (
          <polyline
            key={at}
            points={points.map(({ x, y }) => `${x},${y}`).join(' ')}
            markerEnd="url(#arrow)"
          />
        ))}
      </svg>
      <ul>
        {map.nodes.map(({ id, x, y }) => {
          const [dag, dataset] = [dagsById.get(id), datasetsById.get(id)];
          const name = id.slice(id.indexOf(' ') + 1);
          return (
            <li
              key={id}
              title={name}
              className={dataset && 'dataset'}
              style={{ ...BOX, left: x - BOX.width / 2, top: y - BOX.height / 2 }}
            >
              <span>
                {dataset ? <Database size={14} /> : <Mark state={dag?.runs[0]?.state ?? 'missing'} />}
                {dag ? (
                  <Link className="name" href={hrefOf({ dag: name })}>
                    {name}
                  </Link>
                ) : (
                  <strong>{name}</strong>
                )}
              </span>
              {dag?.stale && <StaleBadge stale={dag.stale} />}
              {dataset?.latest && <small>Up to {dataset.latest.name ?? dataset.latest.date}</small>}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
