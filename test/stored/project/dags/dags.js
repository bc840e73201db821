/** Stored runs name these DAGs and tasks, so add to them and remove none. */
import { dag } from 'millrace';

/** The fixtures are made before this time, and opened after it. */
const RELEASE = Date.parse('2024-03-05T01:00Z');
const isReleased = () => Date.now() >= RELEASE;
const LATE_FILES = ['2024-02-28', '2024-03-04'];

function page() {
  // A real stack would put a path into the callback's log.
  if (!isReleased()) throw Object.assign(new Error('The pager is down.'), { stack: 'The pager is down.' });
}

const prices = dag(
  'prices',
  {
    schedule: '@daily',
    start: '2024-03-02',
    end: '2024-03-04',
    catchup: 'all',
    deadline: '12h',
    on: { 'task.failed': page },
  },
  (d) => {
    const file = d.sensor(
      'file',
      { every: '1h', deadline: '15m' },
      (ctx) => isReleased() || !LATE_FILES.includes(ctx.date),
    );
    const extract = d.task('extract', { after: file, pools: { vendor: 1 } }, (ctx) => {
      console.log(`Extracting ${ctx.date} in Zürich`);
      return Array.from({ length: 300 }, (_, at) => at);
    });
    const verify = (ctx) => isReleased() || ctx.date !== '2024-03-02';
    const load = d.task(
      'load',
      { after: extract, verify },
      async (ctx) => (await ctx.output(extract)).length,
    );
    d.task('load_v2', { after: load, shadow: true, verify: (_, rows) => rows === 300 }, () => 300);
  },
);

const summary = dag('summary', { schedule: '@daily', end: '2024-03-04' }, (d) => {
  d.wait('prices', { dag: prices });
});

const punctual = dag('punctual', { schedule: '@daily', end: '2024-03-04', deadline: '1h' }, (d) => {
  d.task('only', () => 1);
});

const paused = dag('paused', { schedule: '@daily', end: '2024-03-04', startPaused: true }, (d) => {
  d.wait('gate', { signal: 'open' });
});

const release = dag('release', { maxActiveRuns: 1 }, (d) => {
  const approval = d.wait('approval', { signal: 'approved' });
  d.task('ship', { after: approval }, async (ctx) => [await ctx.output(approval), ctx.conf.notes?.length]);
});

const training = dag('training', (d) => {
  d.job(
    'train',
    { pools: { gpu: 1 }, every: '1h' },
    {
      start: (ctx) => ({ startedEarly: !isReleased(), run: ctx.run }),
      check: (_, state) => isReleased() && state,
      cancel: () => undefined,
    },
  );
});

const chores = dag('chores', (d) => {
  d.shell('command', 'echo Swept');
  d.task('shortage', (ctx) => ctx.spot.ranShort({ zone: 'us-east-1a', type: 'r5.xlarge' }));
  d.task('flaky', { retries: 1, retryDelay: '1h', verify: isReleased }, () => 1);
});

const crash = dag('crash', (d) => {
  d.task('hangs', async (ctx) => {
    console.log('Under way');
    if (!isReleased()) await ctx.sleep('9m');
  });
});

export default [prices, summary, punctual, paused, release, training, chores, crash];
