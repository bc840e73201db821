import { countOf, listOf, someOf } from '../core/base/words.ts';
import { describeRunsOfDag } from '../core/staleness/describe.ts';
import { formatDuration, SECOND } from '../core/time/duration.ts';
import type {
  BackfillOutline,
  BackfillPreview,
  BackfillSummary,
  BackfillView,
} from '../replies/backfills.ts';
import { describeNotes, describeRun, stateWord } from './describe.ts';
import { oneLine } from './terminal.ts';

const INSTANCES_LISTED = 10;
const FAILURES_LISTED = 10;

function facts(rows: [label: string, value: string | false][]): string[] {
  return rows.flatMap(([label, value]) => (value === false ? [] : `  ${label.padEnd(15)} ${value}`));
}

function parametersOf({ parameters, tasks, refresh }: BackfillOutline): string[] {
  if (refresh)
    return facts([
      ...refresh.dags.map((one, at): [string, string] => [at === 0 ? 'Runs' : '', describeRunsOfDag(one)]),
      ['Tasks', tasks.length > 0 && listOf(tasks, 20)],
      [
        'Not needed',
        refresh.unneeded > 0 && `${countOf(refresh.unneeded, 'run')}, whose inputs turned out the same`,
      ],
    ]);
  const { from, to, ignoreDependencies, downstream, rerun, existing, conf, maxRuns, workers } = parameters;
  const flags = [
    ignoreDependencies && '--ignore-dependencies',
    downstream && '--downstream',
    rerun && '--rerun',
    existing && '--existing',
    `--max-runs ${maxRuns}`,
    workers > 0 && `--workers ${workers}`,
  ];
  return facts([
    [
      'Asked',
      `${from} to ${to}${parameters.tasks ? `, --tasks ${parameters.tasks.join()}` : ''}, ${flags.filter(Boolean).join(' ')}`,
    ],
    ['Conf', conf !== null && JSON.stringify(conf)],
    ['Tasks', tasks.length > 0 && listOf(tasks, 20)],
  ]);
}

export function describePreview(preview: BackfillPreview): string {
  const { dag, intervals, ends, taskInstances, atOnce, estimateSeconds, instances, notes } = preview;
  const [first = '', last = ''] = preview.refresh ? [] : ends.map(describeRun);
  const limits = atOnce.limits.map(
    ({ what, tasks, per }) => `${countOf(tasks, 'task')}${per ? ` per ${per}` : ''} under ${what}`,
  );
  const some = instances.items
    .slice(0, INSTANCES_LISTED)
    .map((one) => [one.dag, one.name, one.task].filter(Boolean).join(' '));
  const runs = taskInstances > 0;
  return [
    `${preview.refresh ? `Refresh: ${countOf(intervals, 'run')}` : `Backfill of ${dag}: ${countOf(intervals, 'interval')}`}, ${countOf(taskInstances, 'task instance')}`,
    ...parametersOf(preview),
    ...facts([
      ['Release', preview.release ?? false],
      ['First interval', first !== '' && first],
      ['Last interval', last !== first && last],
      ['Task instances', runs && someOf(some, taskInstances)],
      [
        'At once',
        runs &&
          `${countOf(atOnce.runs, 'run')}${limits.length > 0 ? `, and at most ${listOf(limits, 3)}` : ''}`,
      ],
      [
        'Time',
        runs &&
          (estimateSeconds === null
            ? 'unknown: no recent run to judge by'
            : `about ${formatDuration(estimateSeconds * SECOND)}`),
      ],
    ]),
    ...notes,
  ].join('\n');
}

export function describeProgress({ runs, secondsLeft }: BackfillSummary): string {
  const parts = [
    `${runs.succeeded}/${runs.total} runs succeeded`,
    runs.failed > 0 && `${runs.failed} failed`,
    runs.cancelled > 0 && `${runs.cancelled} cancelled`,
    runs.active > 0 && `${runs.active} under way`,
    secondsLeft !== null && `about ${formatDuration(secondsLeft * SECOND)} left`,
  ];
  return parts.filter(Boolean).join(', ');
}

export function describeBackfill(view: BackfillView): string {
  const { id, dag, state, who, reason, runs, failures } = view;
  const failed = failures.items
    .slice(0, FAILURES_LISTED)
    .map((one) => (view.refresh ? `${one.dag} ${one.name}` : one.name));
  const next =
    state === 'paused' ? `resume ${id}` : (state === 'failed' || state === 'cancelled') && `retry ${id}`;
  return [
    `${view.refresh ? `Refresh ${id}` : `Backfill ${id} of ${dag}`}: ${stateWord(state)} (${describeProgress(view)})`,
    ...parametersOf(view),
    ...facts([
      ['Release', view.release ?? false],
      ['By', oneLine(who)],
      ['Failed runs', failed.length > 0 && someOf(failed, runs.failed)],
      ['Reason', reason !== null && oneLine(reason)],
    ]),
    ...describeNotes('UTC', view.notes),
    ...(next ? [`To go on: millrace backfills ${next}`] : []),
  ].join('\n');
}
