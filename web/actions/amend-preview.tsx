/** What a clear, a mark or a cancel would touch. */
import type { ReactNode } from 'react';
import type { Output } from '../api/types.ts';
import { countOf } from '../ui/words.ts';

export type Amendment = Output<'clear'>;

/** Sends a request for each page of its selection. */
export async function allPages(send: (cursor?: string) => Promise<Amendment>): Promise<Amendment[]> {
  const pages = [await send()];
  for (let next = pages[0]?.next; next !== undefined; next = pages.at(-1)?.next) pages.push(await send(next));
  return pages;
}

/** The tasks that it is meant for, without those that a mark only lets run. */
export function countOwn(pages: readonly Amendment[]): number {
  return pages.reduce(
    (sum, { taskInstances, freed }) => sum + taskInstances - (freed?.taskInstances ?? 0),
    0,
  );
}

function Tasks({ label, ids }: { label: string; ids: Iterable<string> }): ReactNode {
  return (
    <pre className="text" role="region" aria-label={label} tabIndex={0}>
      {[...ids].join('\n')}
    </pre>
  );
}

export function AmendPreview({ pages, effect }: { pages: readonly Amendment[]; effect: string }): ReactNode {
  const runs = pages.flatMap((page) => page.runs);
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return <p className="muted">This would touch no task.</p>;
  const freed = new Set(pages.flatMap((page) => page.freed?.tasks ?? []));
  const own = new Set(pages.flatMap(({ tasks }) => tasks).filter((task) => !freed.has(task)));
  const all = pages.reduce((sum, { taskInstances }) => sum + taskInstances, 0);
  const releases = new Set(pages.flatMap((page) => page.releases));
  const stale = new Set(pages.flatMap((page) => page.stale?.tasks ?? []));
  const where =
    first === last
      ? `the run ${first.name}`
      : `${countOf(runs.length, 'run')}, from ${first.name} to ${last.name}`;
  return (
    <>
      <p>
        In {where}, {countOf(countOwn(pages), 'task')} will {effect}:
      </p>
      <Tasks label="Tasks that will be touched" ids={own} />
      {freed.size > 0 && (
        <>
          <p>That lets {countOf(all - countOwn(pages), 'task')} run:</p>
          <Tasks label="Tasks that will run" ids={freed} />
        </>
      )}
      {releases.size > 0 && <p className="muted">They will run the release {[...releases].join(', ')}.</p>}
      {stale.size > 0 && (
        <>
          <p>Results of these will then be stale, until a refresh:</p>
          <Tasks label="Tasks that will be stale" ids={stale} />
        </>
      )}
    </>
  );
}
