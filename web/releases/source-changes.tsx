/** The lines of one DAG's files that differ between two releases. */
import { useQuery } from '@tanstack/react-query';
import { structuredPatch } from 'diff';
import type { ReactNode } from 'react';
import { call, CallError } from '../api/call.ts';
import type { Output } from '../api/types.ts';
import { useDags } from '../home/use-dags.ts';
import { useParameter } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { Loaded } from '../ui/loaded.tsx';

/** Comparing two unlike files of a megabyte would hold the page up for minutes. */
const COMPARING_MS = 1_000;

/** A release that lacks the DAG has no files of it. */
async function sourcesIn(dag: string, release: string): Promise<Map<string, string>> {
  const first = await call('getCode', { dag, release }).catch((error: unknown) => {
    if (error instanceof CallError && error.status === 404) return undefined;
    throw error;
  });
  const texts = new Map<string, string>();
  for (const file of first?.files ?? [])
    texts.set(file, (file === first?.file ? first : await call('getCode', { dag, release, file })).text);
  return texts;
}

async function changesIn(
  dag: string,
  from: string,
  to: string,
): Promise<{ file: string; lines: string[] }[]> {
  const [older, newer] = await Promise.all([sourcesIn(dag, from), sourcesIn(dag, to)]);
  return [...new Set([...newer.keys(), ...older.keys()])].flatMap((file) => {
    const [before = '', after = ''] = [older.get(file), newer.get(file)];
    if (before === after) return [];
    const patch = structuredPatch(file, file, before, after, '', '', { timeout: COMPARING_MS });
    const lines = patch?.hunks.flatMap((hunk) => [`@ Line ${hunk.newStart}`, ...hunk.lines]);
    return { file, lines: lines ?? ['@ Too much differs to show it.'] };
  });
}

export function SourceChanges({ diff: { from, to, dags } }: { diff: Output<'compareReleases'> }): ReactNode {
  const names = [...new Set([...dags, ...(useDags().data?.items ?? [])].map(({ dag }) => dag))];
  const [chosen, setDag] = useParameter('dag');
  const dag = chosen || (names[0] ?? '');
  const query = useQuery({
    queryKey: ['sourceChanges', dag, from.release, to.release],
    queryFn: () => changesIn(dag, from.release, to.release),
    enabled: dag !== '',
    staleTime: 'static',
  });
  return (
    <>
      <div className="row">
        The sources of{' '}
        <Select label="DAG" value={dag} onChange={setDag} options={names.map((one) => [one, one])} />
      </div>
      <Loaded query={query}>
        {(files) =>
          files.length === 0 ? (
            <p className="muted">They are the same in both.</p>
          ) : (
            files.map(({ file, lines }) => (
              <div key={file}>
                <small>{file}</small>
                <pre className="text changes" role="region" aria-label={file} tabIndex={0}>
                  {lines.map((line, at) => (
                    <div key={at} data-sign={line[0]}>
                      {line}
                    </div>
                  ))}
                </pre>
              </div>
            ))
          )
        }
      </Loaded>
    </>
  );
}
