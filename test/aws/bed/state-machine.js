/** Runs a state machine's definition on the bed's clock. It knows `ecs:runTask.sync` with `Retry`, and refuses the rest. */
import { setTimeout as delay } from 'node:timers/promises';
import { arnOf } from './account.js';

const POLL_MS = 20;
const FIELDS = ['Type', 'Resource', 'Parameters', 'Retry', 'TimeoutSeconds', 'ResultPath', 'End'];

const withKeys = (value, rename) =>
  Array.isArray(value)
    ? value.map((item) => withKeys(item, rename))
    : typeof value === 'object' && value !== null
      ? Object.fromEntries(
          Object.entries(value).map(([key, inner]) => [
            rename(key[0]) + key.slice(1),
            withKeys(inner, rename),
          ]),
        )
      : value;

function filled(value, input) {
  if (Array.isArray(value)) return value.map((item) => filled(item, input));
  if (typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    if (!key.endsWith('.$')) return [key, filled(inner, input)];
    const found = input[/^\$\.(\w+)$/.exec(inner)?.[1]];
    if (typeof found !== 'string') throw new Error(`The execution's input has no string at ${inner}.`);
    return [key.slice(0, -2), found];
  });
  return Object.fromEntries(entries);
}

function onlyStateOf({ StartAt, States }) {
  const state = States[StartAt];
  const unknown = Object.keys(state).find((field) => !FIELDS.includes(field));
  if (unknown || !state.End || state.Resource !== 'arn:aws:states:::ecs:runTask.sync')
    throw new Error(`The bed cannot run the state ${StartAt}${unknown ? `, with its ${unknown}` : ''}.`);
  return state;
}

const matches = ({ ErrorEquals }, error) =>
  ErrorEquals.some(
    (name) =>
      [error, 'States.ALL'].includes(name) || (name === 'States.TaskFailed' && error !== 'States.Timeout'),
  );

/** Resolves to the `error` and `cause` of a failure, or to nothing. `ecs` is a client with the machine's own role. */
export async function runStateMachine(definition, input, { ecs, allows, fargate, clock, isOver }) {
  const state = onlyStateOf(definition);
  const until = async (condition) => {
    while (!condition() && !isOver()) await delay(POLL_MS);
  };

  async function attempt() {
    const rule = arnOf('events', 'rule/StepFunctionsGetEventsForECSTaskRule');
    if (!(await allows({ action: 'events:PutRule', resource: rule })))
      throw new Error('The state machine may not create the rule by which it hears of its task.');
    let reply;
    try {
      reply = await ecs.runTask(withKeys(filled(state.Parameters, input), (letter) => letter.toLowerCase()));
    } catch (error) {
      if (!error.$metadata) throw error;
      return { error: `ECS.${error.name}`, cause: error.message };
    }
    if (reply.failures.length > 0)
      return { error: 'AmazonECS.Unknown', cause: JSON.stringify(reply.failures) };
    const task = fargate.tasks.find(({ taskArn }) => taskArn === reply.tasks[0].taskArn);
    const limit = clock.now() + (state.TimeoutSeconds ?? Infinity) * 1000;
    await until(() => task.lastStatus === 'STOPPED' || clock.now() >= limit);
    if (task.lastStatus !== 'STOPPED') {
      void fargate.stop(task, 'UserInitiated', 'The state timed out, or its execution was stopped.');
      return { error: 'States.Timeout' };
    }
    if (task.containers[0].exitCode === 0) return undefined;
    return {
      error: 'States.TaskFailed',
      cause: JSON.stringify(withKeys(task, (letter) => letter.toUpperCase())),
    };
  }

  const retries = new Map();
  for (;;) {
    const failure = await attempt();
    const retrier = failure && state.Retry?.find((one) => matches(one, failure.error));
    const { MaxAttempts = 3, IntervalSeconds = 1, BackoffRate = 2 } = retrier ?? {};
    const used = retries.get(retrier) ?? 0;
    if (!retrier || used >= MaxAttempts) return failure;
    retries.set(retrier, used + 1);
    const next = clock.now() + IntervalSeconds * BackoffRate ** used * 1000;
    await until(() => clock.now() >= next);
    if (isOver()) return failure;
  }
}
