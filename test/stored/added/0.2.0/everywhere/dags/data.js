import { dag } from 'millrace';
import { EDITION } from '../edition.js';

const isReleased = () => Date.now() >= Date.parse('2024-03-05T01:00Z');
const gate = (d, options) => d.sensor('gate', { every: '1h', ...options }, isReleased);
const retriedLater = { retries: 1, retryDelay: '1h' };
/** A refresh of it stays under way. */
const slowToRedo = { ...retriedLater, verify: (ctx) => ctx.try === 1 || isReleased() };
const threeDays = { schedule: '@daily', start: '2024-03-02', end: '2024-03-04', catchup: 'all' };

const uploads = dag('uploads', { doc: 'Ask the shops for a missing file.' }, (d) => {
  const files = d.task('list', () => ['north', 'bad', 'south']);
  const verify = (ctx) => ctx.item !== 'bad';
  d.task('measure', { each: files, tolerate: 1, verify }, (ctx) => ctx.item.length);
  d.group('file', { each: files, maxActiveItems: 2 }, (g) => {
    const ready = g.sensor('ready', { every: '1h' }, (ctx) => ctx.item !== 'south' || isReleased());
    return g.task('load', { after: ready }, (ctx) => ctx.item.toUpperCase());
  });
});

const cluster = dag('cluster', (d) => {
  const start = d.task('start', () => 'cluster-1');
  const options = { after: gate(d, { after: start }), teardown: [start], verify: isReleased };
  d.task('stop', { ...options, ...retriedLater }, (ctx) => ctx.output(start));
});

const mailing = dag('mailing', (d) => d.task('send', { after: gate(d) }, (ctx) => ctx.conf.to));
const statements = dag('statements', (d) => d.trigger('notify', { dag: mailing, conf: { to: 'all' } }));

const edited = dag('edited', (d) => {
  // A clear moves a run at work to a newer graph only if that lacks a task.
  if (EDITION === 1) for (const id of ['fetch', 'dropped']) d.task(id, () => EDITION);
  else d.task('download', { renamedFrom: 'fetch' }, () => EDITION);
  d.task('report', { after: gate(d) }, () => EDITION);
});

const halves = dag('halves', { ...threeDays, schedule: { every: '12h' }, start: '2024-03-04' }, (d) => {
  d.task('newest', { latestOnly: true }, () => 1);
});

const readings = dag('readings', threeDays, (d) => {
  d.task('load', { reads: ['tariffs'], writes: ['readings'] }, (ctx) => ctx.fingerprint(ctx.try));
});

const totals = dag('totals', threeDays, (d) => {
  d.task('total', { reads: [{ dataset: 'readings', window: '2d' }], ...slowToRedo }, () => 1);
});

const bills = dag('bills', { schedule: '@daily', end: '2024-03-04', autoRefresh: '30d' }, (d) => {
  d.task('bill', { reads: ['tariffs'], ...slowToRedo }, () => 1);
});

const index = dag('index', { schedule: { on: ['tariffs'] }, maxActiveRuns: 1 }, (d) => {
  d.task('dates', { after: gate(d) }, (ctx) => ctx.updates.map(({ date }) => date));
});

export default [uploads, cluster, mailing, statements, edited, halves, readings, totals, bills, index];
