/** Usage: npm run smoke -- --url URL. Checks a deployed stack that holds examples/dags/smoke.ts. */
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import {
  GetAccountSettingsCommand,
  LambdaClient,
  ListEventSourceMappingsCommand,
} from '@aws-sdk/client-lambda';
import { remoteOperations } from '../dist/src/api/client.js';
import { API_ROOT, IAM_ROOT } from '../dist/src/api/roles.js';
import { signRequest } from '../dist/src/aws/sign-request.js';
import { NotFoundError } from '../dist/src/core/input-error.js';
import { wholeRun } from '../dist/src/engine/queries/run-view.js';

const DAG = 'smoke';
const POLL_MS = 1_000;
const PATIENCE_MINUTES = 10;
/** The least that Lambda accepts as a queue's concurrency. */
const LEAST_TIER = 2;

function connect() {
  try {
    const { url } = parseArgs({ options: { url: { type: 'string' } } }).values;
    const api = url && remoteOperations(url, { token: process.env.MILLRACE_TOKEN, sign: signRequest });
    if (api) return { url: new URL(url.trim()).href.replace(/(\/iam)?(\/api)?\/*$/, ''), api };
  } catch (error) {
    console.error(error.message);
  }
  console.error('Usage: npm run smoke -- --url URL, with the Url that "cdk deploy" printed.');
  process.exit(2);
}

function demand(holds, otherwise) {
  if (!holds) throw new Error(otherwise);
}

/** Prints a check's verdict, and resolves to whether it passed. */
async function check(what, perform) {
  try {
    await perform();
    console.log(`ok      ${what}`);
    return true;
  } catch (error) {
    console.log(
      `FAILED  ${what}: ${error.message}${error.cause?.message ? ` (${error.cause.message})` : ''}`,
    );
    process.exitCode = 1;
    return false;
  }
}

async function refusesStrangers() {
  for (const root of [API_ROOT, IAM_ROOT + API_ROOT]) {
    for (const [method, path] of [
      ['GET', '/dags'],
      ['POST', `/dags/${DAG}/resume`],
    ]) {
      const { status } = await fetch(url + root + path, { method, signal: AbortSignal.timeout(30_000) });
      demand([401, 403].includes(status), `${method} ${root}${path} answered ${status}.`);
    }
  }
}

async function hasDag() {
  const { absent } = await api.getDag({ dag: DAG }).catch((error) => {
    if (error instanceof NotFoundError) return { absent: error.message };
    throw error;
  });
  demand(!absent, `${absent} Copy examples/dags/smoke.ts beside your DAGs, and deploy.`);
}

async function runToEnd() {
  const { run: id } = await api.trigger({ dag: DAG });
  console.log(`        Run ${id} has begun. It waits 150 seconds for a retry.`);
  const end = Date.now() + PATIENCE_MINUTES * 60_000;
  const isAtWork = async () => {
    const { items } = await api.listRuns({ dag: DAG, limit: 10 });
    return ['queued', 'running'].includes(items.find((one) => one.run === id)?.state);
  };
  while (Date.now() < end && (await isAtWork())) await delay(POLL_MS);
  run = await wholeRun((cursor) => api.getRun({ dag: DAG, id, cursor }));
  if (run.state === 'success') return;
  const { reason, causes } = await api.why({ dag: DAG, id });
  throw new Error(
    [`It is ${run.state}. ${reason}`, ...causes.map((cause) => `${cause.task}: ${cause.reason}`)].join(
      '\n        ',
    ),
  );
}

function gave(task, expected) {
  const { state, output } = run.tasks[task];
  demand(
    output === expected,
    `${task} is ${state}, and gave ${JSON.stringify(output)} in place of ${expected}.`,
  );
}

async function keptLog() {
  const { text } = await api.getLog({ dag: DAG, id: run.run, task: 'log' });
  demand(
    [1, 100].every((line) => text.includes(`Line ${line} of ${run.run}`)),
    'Lines are missing.',
  );
}

function wokeLate() {
  const { state, tries } = run.tasks.late_retry;
  demand(state === 'success' && tries === 2, `late_retry is ${state}. Is the EventBridge rule enabled?`);
}

async function quotaCovers() {
  const { name, region } = run.tasks.where.output ?? {};
  demand(name, 'No task has run on Lambda.');
  const lambda = new LambdaClient({ region });
  const { AccountLimit } = await lambda.send(new GetAccountSettingsCommand({}));
  const { EventSourceMappings } = await lambda.send(
    new ListEventSourceMappingsCommand({ FunctionName: name }),
  );
  const tiers = EventSourceMappings.filter(
    ({ EventSourceArn }) => !EventSourceArn.includes('QueuesCallbacks'),
  ).reduce((sum, { ScalingConfig }) => sum + ScalingConfig.MaximumConcurrency, 0);
  const quota = AccountLimit.UnreservedConcurrentExecutions;
  // The scheduler, the API and callbacks draw on the same quota.
  const room = quota - Math.min(Math.ceil(quota * 0.4), 20);
  const backfill = Math.max(Math.floor(room / 3), LEAST_TIER);
  const props = `liveConcurrency: ${room - backfill} and backfillConcurrency: ${backfill}`;
  demand(
    tiers <= room,
    `The account allows ${quota} calls at once, which leaves ${room} for tasks, and the tiers may take ${tiers}. ` +
      `${room >= 2 * LEAST_TIER ? `Set ${props}, or raise` : 'Raise'} Lambda's "Concurrent executions" in Service Quotas.`,
  );
}

const { url, api } = connect();
let run;

await check('Unsigned requests are refused', refusesStrangers);
if (await check('The API lets you in, and has the smoke DAG', hasDag))
  await check('The run succeeds', runToEnd);
if (run) {
  await check('A chain of 22 tasks passes its outputs down', () => gave('layer_22', 22));
  await check('A log is kept', keptLog);
  await check('What was published can be fetched', () => gave('fetch', run.run));
  await check('A large output reaches the next task', () => gave('measure', 500_000));
  await check('A tick wakes a late retry', wokeLate);
  await check("The account's Lambda quota covers both tiers", quotaCovers);
}
