import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useRead } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { useParameter } from '../shell/address.ts';
import { hasSignIn } from '../sign-in/session.ts';
import { Time } from '../time/time.tsx';
import { Select } from '../ui/controls.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Pager, useCursor } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { Difference } from './difference.tsx';
import { diffHref } from './release-links.tsx';
import { RollbackDialog } from './rollback-dialog.tsx';

type Release = Output<'listReleases'>['items'][number];

export function Releases(): ReactNode {
  const [from] = useParameter('from');
  const [project, setProject] = useParameter('project');
  const [wanted, setWanted] = useState<Release>();
  const query = useRead('listReleases', { cursor: useCursor(), project: project || undefined });
  const mayPush = useRead('getCaller', {}, { every: false }).data?.mayPush;
  const target = useRead('getTarget', hasSignIn ? {} : undefined, { every: false }).data;
  return (
    <>
      {target && (
        <div className="row">
          <Select
            label="Project"
            value={project}
            onChange={setProject}
            options={[['', 'Every project'], ...target.projects.map((name) => [name, name] as const)]}
          />
          <small>Releases for this stack are built for {target.cpu}.</small>
        </div>
      )}
      {from && <Difference from={from} releases={query.data?.items ?? []} />}
      <div className="card">
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title="There is no release yet" />
            ) : (
              <Table
                label="Releases"
                rows={items}
                keyOf={({ release }) => release}
                columns={{
                  Release: ({ release, current }) => (
                    <>
                      <code>{release}</code> {current && <span className="chip">current</span>}
                    </>
                  ),
                  Project: (one) => one.project,
                  Made: ({ at }) => <Time at={at} as="full" />,
                  By: ({ who }) => who,
                  Commit: ({ commit }) => <small className="long">{commit}</small>,
                  Actions: (one) =>
                    !one.current && (
                      <span className="row">
                        <Link className="button" href={diffHref(one.release)}>
                          Compare
                        </Link>
                        {mayPush && (
                          <button className="button" onClick={() => setWanted(one)}>
                            <Undo2 size={14} /> Make current
                          </button>
                        )}
                      </span>
                    ),
                }}
              />
            )
          }
        </Loaded>
      </div>
      <Pager next={query.data?.next} />
      {wanted && <RollbackDialog {...wanted} onClose={() => setWanted(undefined)} />}
    </>
  );
}
