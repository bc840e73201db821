import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { BackfillPreview } from '../api/types.ts';
import { hrefOf } from '../shell/address.ts';
import { Card, Chips, Facts } from '../ui/layout.tsx';
import { countOf } from '../ui/words.ts';

const yesOrNo = (flag: boolean): string => (flag ? 'Yes' : 'No');

export function Parameters({
  of: { dag, tasks, parameters, refresh, release },
  limits = [],
}: {
  of: Pick<BackfillPreview, 'dag' | 'tasks' | 'parameters' | 'refresh' | 'release'>;
  limits?: BackfillPreview['atOnce']['limits'];
}): ReactNode {
  return (
    <Card title="Parameters">
      <Facts
        facts={{
          DAG: refresh ? (
            <Chips names={refresh.dags.map((one) => one.dag)} />
          ) : (
            <Link className="name" href={hrefOf({ dag })}>
              {dag}
            </Link>
          ),
          Start: parameters.from,
          End: parameters.to,
          Tasks: parameters.tasks ? (
            <code>{parameters.tasks.join(', ')}</code>
          ) : refresh ? (
            'Those that are stale'
          ) : (
            'Every task'
          ),
          'It runs': tasks.length > 0 && <Chips names={tasks} />,
          ...(!refresh && {
            'Ignore dependencies': yesOrNo(parameters.ignoreDependencies),
            Downstream: yesOrNo(parameters.downstream),
            Rerun: yesOrNo(parameters.rerun),
            'Only existing runs': yesOrNo(parameters.existing ?? false),
          }),
          'Not needed':
            Boolean(refresh?.unneeded) &&
            `${countOf(refresh?.unneeded ?? 0, 'run')}, whose inputs turned out the same`,
          Config: parameters.conf !== null && <code>{JSON.stringify(parameters.conf)}</code>,
          'Runs at once': parameters.maxRuns,
          'Limited to': limits
            .map(
              ({ what, tasks: most, per }) =>
                `${countOf(most, 'task')}${per ? ` per ${per}` : ''} under ${what}`,
            )
            .join('; '),
          'Workers to borrow': parameters.workers > 0 && parameters.workers,
          Release: release && <code>{release}</code>,
        }}
      />
    </Card>
  );
}
