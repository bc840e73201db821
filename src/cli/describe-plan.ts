import { someOf } from '../core/base/words.ts';
import type { DagChange, ReleaseDiff, ReleasePlan } from '../replies/releases.ts';
import { formatMistake } from '../runner/inspect/inspection.ts';
import { timeIn } from './describe.ts';
import { paint } from './terminal.ts';

type Outlook = NonNullable<DagChange['schedule']>['to'];

const SIGNS = { added: '+', changed: '~', removed: '-' } as const;

function describeOutlook(label: string, { schedule, timezone, next }: Outlook): string[] {
  return [
    `    ${label} ${schedule === null ? 'no schedule' : `${schedule} (${timezone})`}`,
    ...next.map(
      ({ date, interval }) =>
        `      ${date}: ${timeIn(timezone, interval.start)} to ${timeIn(timezone, interval.end)}`,
    ),
  ];
}

function describeChange(one: DagChange): string[] {
  const { dag, change, schedule } = one;
  const tasks = (['added', 'removed', 'renamed'] as const).flatMap((how) => {
    const { count = 0, tasks: ids = [] } = one[how] ?? {};
    return count > 0 ? `    Tasks ${how}: ${someOf(ids, count)}` : [];
  });
  return [
    `  ${SIGNS[change]} ${dag}: ${change}${change === 'removed' ? '. Its history stays, and its runs at work go on.' : ''}`,
    ...tasks,
    ...(schedule?.from ? describeOutlook('Its next runs were by', schedule.from) : []),
    ...(schedule ? describeOutlook('Its next runs will be by', schedule.to) : []),
  ];
}

export function describePlan({ project, release, replaces, dags, brokenWaits }: ReleasePlan): string {
  return [
    `Release ${release} of the project ${project}${replaces && replaces !== release ? `, in place of ${replaces}` : ''}`,
    ...(dags.length > 0 ? dags.flatMap(describeChange) : ["  No DAG's graph or bundle changes."]),
    ...(brokenWaits.length > 0 ? ['These would break:'] : []),
    ...brokenWaits.map((mistake) => `  ${paint('red', '✗')} ${formatMistake(mistake)}`),
  ].join('\n');
}

export function describeDiff({ from, to, dags, layers, settings }: ReleaseDiff): string {
  const [older, newer] = [from, to].map(({ release, commit }) =>
    commit ? `${release} (commit ${commit})` : release,
  );
  return [
    `From ${older} to ${newer}`,
    ...(dags.length > 0 ? dags.flatMap(describeChange) : ["  No DAG's graph or bundle differs."]),
    ...(layers.length > 0 ? [`  Other contents that differ: ${layers.join(', ')}`] : []),
    ...(settings.length > 0 ? [`  Settings that differ: ${settings.join(', ')}`] : []),
  ].join('\n');
}

export function describeSwitch({ release, replaces }: ReleasePlan, dryRun: boolean | undefined): string {
  if (release === replaces) return `${release} was current already.`;
  return dryRun ? 'Nothing was changed.' : `${release} is current. Runs at work keep their own release.`;
}
