import { dag } from '../../../../dist/src/index.js';
import { chance, daysAgo, work } from './chance.js';

const defaults = { retries: 1, retryDelay: '3m', timeout: '12h' };
const since = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
/** A daily schedule whose latest interval ended so many hours ago. */
const endedAgo = (hours) => `0 ${new Date(Date.now() - hours * 3_600_000).getUTCHours()} * * *`;

const revenue = dag(
  'daily_revenue',
  {
    schedule: endedAgo(3),
    start: since(62),
    catchup: 'all',
    owner: 'finance-data',
    tags: ['finance', 'tier-1'],
    description: 'Orders, payments and refunds, from the sources to the revenue marts.',
    deadline: { by: '90m', remediation: 'Tell finance that the report of {date} is late.' },
    defaults,
  },
  (d) => {
    const ready = d.sensor(
      'vendor_file',
      { every: '2m' },
      (ctx) => ctx.now() - ctx.interval.end > (8 + 14 * chance(ctx.key)) * 60_000,
    );
    const sources = ['orders', 'payments', 'refunds', 'customers', 'fx_rates'];
    const drift = (ctx) =>
      ctx.task === 'stage.refunds' && [0, 13].includes(daysAgo(ctx))
        ? 'Column "refund_reason" is missing from raw.refunds. Expected 14 columns, found 13.'
        : undefined;
    for (const [at, source] of sources.entries()) {
      d.task(
        `extract.${source}`,
        { after: at === 4 ? [ready] : [], pools: { warehouse: 1 } },
        work(4 + 2 * at),
      );
      d.task(`stage.${source}`, { after: [`extract.${source}`] }, work(9 - at, drift));
    }
    d.task('marts.sales', { after: ['stage.orders', 'stage.payments', 'stage.fx_rates'] }, work(14));
    d.task('marts.retention', { after: ['stage.orders', 'stage.customers'] }, work(11));
    d.task('marts.revenue', { after: ['marts.sales', 'stage.refunds'] }, work(9));
    d.task('marts.revenue_v2', { after: ['marts.sales'], shadow: true, verify: () => {} }, work(6));
    d.task('publish.dashboards', { after: ['marts.revenue', 'marts.retention'] }, work(3));
    d.task(
      'publish.regions',
      { after: ['marts.retention'], each: ['eu', 'us', 'asia'], tolerate: 1 },
      (ctx) =>
        work(1, () => (daysAgo(ctx) === 3 && ctx.item === 'us' ? 'The bucket is full.' : undefined))(ctx),
    );
    d.task('publish.month_end', { after: ['marts.revenue'] }, (ctx) =>
      daysAgo(ctx) % 7 === 3 ? work(5)(ctx) : ctx.skip('Not due.'),
    );
  },
);

const chain = (id, options, tasks) =>
  dag(id, { catchup: 'all', start: since(14), defaults, ...options }, (d) => {
    let last;
    for (const [name, body] of Object.entries(tasks))
      last = d.task(name, { after: last ? [last] : [], pools: { warehouse: 1 } }, body);
  });

const spotJob = {
  start: () => 'cluster',
  check(ctx) {
    if (ctx.now() - ctx.interval.end > 40 * 60_000) return { model: 'churn' };
    const price = 3 + chance(ctx.key);
    const place = { zone: 'us-east-1d', type: 'r6g.2xlarge', workers: 20, price, meanPrice: 4.6 };
    const remote = { ...place, url: 'https://jobs.example.com/runs/8841', since: ctx.interval.end.getTime() };
    return { ...ctx.later('10m'), remote };
  },
  cancel() {},
};

export default [
  dag(
    'train_churn',
    { schedule: endedAgo(9), start: since(14), catchup: 'all', owner: 'ml-platform', tags: ['ml'] },
    (d) => d.job('train', spotJob),
  ),
  revenue,
  chain(
    'feature_store',
    { schedule: endedAgo(1), owner: 'ml-platform', tags: ['ml'], deadline: '3h' },
    { snapshot: (ctx) => work(daysAgo(ctx) === 0 ? 200 : 20)(ctx), train: work(110), publish: work(20) },
  ),
  chain(
    'clickstream',
    { schedule: '5 * * * *', start: since(2), owner: 'growth', tags: ['events'], deadline: '45m' },
    { load: work(6), rollup: work(4) },
  ),
  chain(
    'market_close',
    {
      schedule: '30 17 * * 1-5',
      timezone: 'America/New_York',
      datedBy: 'end',
      start: since(500),
      catchup: 'latest',
      owner: 'finance-data',
      tags: ['finance'],
      deadline: '19:30',
    },
    {
      prices: work(12, (ctx) =>
        daysAgo(ctx) > 7 && chance(ctx.key) < 0.03 ? 'The file is empty.' : undefined,
      ),
    },
  ),
  chain(
    'inventory_sync',
    { schedule: '0 */6 * * *', timezone: 'Europe/Berlin', start: since(4), owner: 'supply', tags: ['erp'] },
    { pull: work(8) },
  ),
  chain(
    'weekly_digest',
    { schedule: '0 7 * * 1', start: since(90), owner: 'growth', tags: ['email'] },
    { send: work(3) },
  ),
  dag('erase_customer', { owner: 'privacy', tags: ['gdpr'] }, (d) => d.task('erase', () => 'done')),
];
