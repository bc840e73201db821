/** Months of made-up history, from the real engine on a virtual clock, behind the real console. */
import { fileURLToPath } from 'node:url';
import { serveOnLoopback } from '../../../dist/src/api/loopback-server.js';
import { operationsOn } from '../../../dist/src/api/operations.js';
import { builtConsole } from '../../../dist/src/api/site-paths.js';
import { deploy } from '../../../dist/src/engine/commands/deploy.js';
import { releaseOfCode, prepareCode } from '../../../dist/src/testing/test-code.js';
import { virtualEngine } from '../../../dist/src/testing/virtual-engine.js';
import { addLog, addWorkers } from './planted.js';
import dags from './dags/warehouse.js';

const DAY = 86_400_000;
const dateAt = (daysAgo) => new Date(Date.now() - daysAgo * DAY).toISOString().slice(0, 10);

export async function startShowcase() {
  const code = prepareCode(
    dags,
    {},
    { pools: { warehouse: { slots: 8 }, vendor_api: { rate: 200, per: '1m' } } },
  );
  const { engine, runUntil } = virtualEngine({
    now: Date.now() - 500 * DAY,
    slots: 4,
    secrets: {},
    data: 'unused',
    scratch: 'unused',
    settings: code.settings,
    code: () => code,
  });
  const api = operationsOn({ ...engine, actor: 'on-call@example.com' });
  await deploy(engine, code.graphs, releaseOfCode(code));
  await runUntil(Date.now() - 130 * DAY);
  await api.pause({ dag: 'market_close' });
  await runUntil(Date.now() - 110 * DAY);
  await api.resume({ dag: 'market_close' });
  await runUntil(Date.now() - 2 * 3_600_000);
  await api.clear({ dag: 'daily_revenue', date: dateAt(6), tasks: 'stage.orders', downstream: false });
  await api.mark({ dag: 'daily_revenue', date: dateAt(9), tasks: 'marts.revenue_v2', state: 'success' });
  await runUntil(Date.now() - 20 * 60_000);
  await api.pause({ dag: 'inventory_sync' });
  await api.trigger({ dag: 'erase_customer' });
  const request = { dag: 'market_close', from: dateAt(170), to: dateAt(140), rerun: true, maxRuns: 2 };
  const backfill = await api.confirmBackfill({
    ...request,
    token: (await api.previewBackfill(request)).token,
  });
  await runUntil(Date.now());

  const files = {
    root: fileURLToPath(new URL('.', import.meta.url)),
    dags: new Map(dags.map(({ id }) => [id, { file: 'dags/warehouse.js', inputs: ['dags/chance.js'] }])),
    mistakes: [
      {
        file: 'dags/churn.ts',
        line: 18,
        dag: 'churn',
        message: 'after: There is no task "scroe". Did you mean "score"?',
      },
    ],
  };
  const server = await serveOnLoopback({
    port: 0,
    user: 'on-call',
    engine: () => engine,
    files: () => files,
    site: { folder: builtConsole() },
    onError: console.error,
  });

  const { run } = (await api.getDag({ dag: 'daily_revenue' })).runs[0];
  await addLog(engine, { dag: 'daily_revenue', run, task: 'stage.refunds' }, 2);
  await addWorkers(engine);
  const earlier = (await api.listRuns({ dag: 'daily_revenue' })).items[2].run;
  const dag = '/dags/daily_revenue';
  /** Each view's path, and a selector that shows that it has loaded. */
  const views = {
    home: ['/', '.attention'],
    grid: [dag, '[role=gridcell]'],
    task: [`${dag}/runs/${run}/tasks/stage.refunds`, '[role=log]'],
    run: [`${dag}/runs/${run}`, '.causes'],
    job: ['/dags/train_churn/tasks/train', '.outside'],
    graph: [`${dag}/graph`, '[data-painted]'],
    gantt: [`${dag}/runs/${earlier}/gantt`, '.gantt .critical'],
    charts: [`${dag}/charts`, '.chart canvas'],
    calendar: ['/dags/market_close/calendar', '.year'],
    details: [`${dag}/details`, '[aria-label="Shadow tasks"]'],
    code: [`${dag}/code`, '.code'],
    form: [
      `/backfills/new?dag=daily_revenue&from=${dateAt(20)}&to=${dateAt(5)}&tasks=marts.*`,
      '.hint .chip',
    ],
    backfills: ['/backfills', 'table'],
    backfill: [`/backfills/${backfill.id}`, '.figures'],
    deadlines: ['/operations/deadlines', 'table'],
    workers: ['/operations/workers', '[aria-label="Scaling history"]'],
    savings: ['/operations/savings', 'table'],
    pools: ['/operations/pools', 'table'],
    events: ['/operations/events', 'table'],
    audit: ['/operations/audit', 'table'],
  };
  return { ...server, views };
}
