/** Random DAGs as plain data, in the form of the fixtures'. */
import { z } from 'zod';
import { acceptConf, dag, ruleNames } from './product.js';

// Loading the validator takes real time, which must not pass inside a seed.
await acceptConf({ conf: {} }, {});

function randomRule(random, parents, depth = 0) {
  if (depth < 2 && random.chance(0.3)) {
    return { [random.pick(['all', 'any'])]: [0, 1].map(() => randomRule(random, parents, depth + 1)) };
  }
  const of = [...new Set([random.pick(parents), ...random.some(parents)])];
  const states = ['success', 'failed', 'skipped', 'upstream_failed'];
  return {
    of,
    in: [...new Set([random.pick(states), ...random.some(states)])],
    atLeast: random.between(1, of.length),
  };
}

export function randomTasks(random, count) {
  const tasks = [];
  for (let at = 0; at < count; at++) {
    const parents = Array.from({ length: at && random.between(0, 3) }, () => random.pick(tasks).id);
    const after = [...new Set(parents)];
    const does = random.pick(['succeed', 'succeed', 'succeed', 'succeed', 'fail', 'skip', 'branch']);
    const named = random.chance(0.4) ? 'all_success' : random.pick(ruleNames);
    tasks.push({
      id: `t${at}`,
      after,
      does,
      rule: after.length > 0 && random.chance(0.2) ? randomRule(random, after) : named,
      shadow: does !== 'branch' && random.chance(0.2),
      allowFailure: does !== 'branch' && random.chance(0.15),
      retries: random.pick([0, 0, 1, 2]),
      /** Tries that fail before it does what it `does`. */
      stumbles: random.pick([0, 0, 0, 0, 1, 2]),
    });
  }
  for (const task of tasks.filter(({ does }) => does === 'branch')) {
    task.follow = random.some(tasks.filter(({ after }) => after.includes(task.id)).map(({ id }) => id));
  }
  return tasks;
}

const schemas = [];
const schemaWith = (size) => (schemas[size] ??= z.looseObject({ size: z.int().default(size) }));

/** Each task awaits `work(task, ctx)`, and then does what its plan says. */
export function dagOf({ id, options = {}, tasks, once, hasConfSchema }, work = () => undefined) {
  // A draw can give an option that does nothing where it stands, which `compile` refuses.
  const takesDefaults = tasks.some(({ kind }) => !['wait', 'sensor', 'trigger'].includes(kind));
  // A deploy that adds or removes a task changes the default.
  const conf = hasConfSchema ? schemaWith(tasks.length) : undefined;
  return dag(
    id,
    {
      ...options,
      ...(once && { schedule: '@once' }),
      conf,
      defaults: takesDefaults ? options.defaults : undefined,
    },
    (d) => {
      for (const task of tasks) {
        const { id: taskId, does, follow, stumbles = 0, kind, ...taskOptions } = task;
        for (const scripted of ['checks', 'seconds', 'stubborn']) delete taskOptions[scripted];
        if (kind === 'wait' && !task.timeout) delete taskOptions.softFail;
        if (task.teardown) delete taskOptions.rule;
        if (!options.schedule) for (const idle of ['dependsOnPast', 'latestOnly']) delete taskOptions[idle];
        if (kind) {
          d[kind](
            taskId,
            taskOptions,
            { sensor: work, job: { start: work, check: work, cancel: work } }[kind],
          );
          continue;
        }
        // To the engine, a Python task is one that runs on the workers. The sandbox plays its plan.
        if (task.runOn === 'workers') {
          d[does === 'branch' ? 'branch' : 'python'](
            taskId,
            { ...taskOptions, runOn: undefined },
            'plans.py:play',
          );
          continue;
        }
        d[does === 'branch' ? 'branch' : 'task'](taskId, taskOptions, async (ctx) => {
          await work(task, ctx);
          if (does === 'fail' || ctx.try <= stumbles) throw new Error('As planned.');
          return does === 'skip' ? ctx.skip() : follow;
        });
      }
    },
  );
}
