/** Lambda: warm and cold instances, the account's quota, payload limits and recursive-loop detection. */
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { offlineEnvironment } from './account.js';
import { startInstance } from './lambda-instance.js';
import { inRepo } from './project.js';

const MB = 1024 * 1024;
const ENVIRONMENT_BYTES = 4096;
const LOOP_LIMIT = 16;

/** A lineage counts the calls of each function in one chain. The SDK passes it on in the trace header. */
const traceOf = (lineage) => `Root=1-00000000-0;Lineage=${new URLSearchParams(lineage)}`;

function lineageOf(traces) {
  const lineage = {};
  for (const trace of traces) {
    for (const [name, count] of new URLSearchParams(trace?.split('Lineage=')[1])) {
      lineage[name] = Math.max(lineage[name] ?? 0, Number(count));
    }
  }
  return lineage;
}

/** A function's user owns none of its files. */
function refuseUnreadable(folder) {
  for (const name of readdirSync(folder, { recursive: true })) {
    const stats = statSync(join(folder, name));
    if (stats.isFile() && !(stats.mode & 0o004)) throw new Error(`Lambda could not read ${name}.`);
  }
}

/** The CDK's provider takes the SDK from the runtime. */
const ofProvider = ({ NODE_OPTIONS }) => ({
  NODE_PATH: inRepo('node_modules'),
  NODE_OPTIONS: `${NODE_OPTIONS} --require=${JSON.stringify(inRepo('test/aws/bed/provider-preload.cjs'))}`,
});

export function openLambda({ scratch, clock, settings }) {
  const functions = new Map();
  const instances = new Set();
  const invocations = [];
  const logs = [];
  const busy = () => [...instances].filter((instance) => instance.busy);

  function retireOld() {
    for (const instance of instances) {
      if (instance.busy || (instance.isAlive() && instance.config === functions.get(instance.config.name)))
        continue;
      instances.delete(instance);
      void instance.kill();
    }
  }

  async function run(config, event, lineage) {
    retireOld();
    const instance = [...instances].find((one) => one.config === config && !one.busy) ?? {
      config,
      ...startInstance(config, scratch, (line) => config.isQuiet || logs.push({ name: config.name, line })),
    };
    instances.add(Object.assign(instance, { busy: true }));
    const reply = await instance.invoke(event, traceOf(lineage));
    instance.busy = false;
    if (reply.error) return reply;
    return Buffer.byteLength(reply.payload) > 6 * MB
      ? { error: 'Response too large' }
      : { result: JSON.parse(reply.payload) };
  }

  function refusalOf(config, payload, lineage, isAsync) {
    if (Buffer.byteLength(payload) > (isAsync ? MB : 6 * MB)) return 'too large';
    if (lineage[config.name] > LOOP_LIMIT && !config.mayLoop) return 'loop';
    return busy().length >= settings.quota ? 'throttled' : undefined;
  }

  return {
    invocations,
    logs,
    /** An instance that is running finishes on its old code. */
    deploy(stack, assetOf, endpoint) {
      for (const { id: name, properties } of stack.ofType('AWS::Lambda::Function')) {
        const { Code, Handler, Timeout = 3, MemorySize = 128, Environment, Role, RecursiveLoop } = properties;
        const variables = Environment?.Variables ?? {};
        if (JSON.stringify(variables).length > ENVIRONMENT_BYTES)
          throw new Error(`${name} has over 4 KB of variables.`);
        const version = JSON.stringify(properties);
        if (functions.get(name)?.version === version) continue;
        refuseUnreadable(assetOf(Code));
        functions.set(name, {
          name,
          version,
          code: assetOf(Code),
          handler: Handler,
          timeout: Timeout * 1000,
          memory: MemorySize,
          mayLoop: RecursiveLoop === 'Allow',
          isQuiet: properties.LoggingConfig?.ApplicationLogLevel === 'FATAL',
          environment: {
            ...variables,
            // The machine's own /tmp is not the function's.
            ...(variables.HOME === '/tmp' && { HOME: scratch.folder() }),
            ...offlineEnvironment(endpoint, stack.named(Role).id),
            ...clock.environment,
            ...(Handler.startsWith('framework.') && ofProvider(clock.environment)),
          },
        });
      }
    },
    /** Resolves to the invocation, which has a `result`, an `error`, or the reason why it was `refused`. */
    async invoke(nameOrArn, event, { traces = [], isAsync = false } = {}) {
      const config = functions.get(nameOrArn.split(':').at(-1));
      const { name, memory } = config;
      const lineage = lineageOf(traces);
      lineage[name] = (lineage[name] ?? 0) + 1;
      const payload = JSON.stringify(event);
      const refused = refusalOf(config, payload, lineage, isAsync);
      const outcome = refused ? { refused } : await run(config, payload, lineage);
      const invocation = { name, memory, event, at: clock.now(), depth: lineage[name], ...outcome };
      invocations.push(invocation);
      return invocation;
    },
    busy: () => busy().length,
    /** Ends the idle instances of a function, so that its next call is a cold start. */
    retire: (pattern) =>
      Promise.all(
        [...instances].filter((one) => !one.busy && pattern.test(one.config.name)).map((one) => one.kill()),
      ),
    /** Kills the instances of a function that are running. */
    crash: (pattern) =>
      Promise.all(
        busy()
          .filter(({ config }) => pattern.test(config.name))
          .map((one) => one.kill()),
      ),
    close: () => Promise.all([...instances].map((instance) => instance.kill())),
  };
}
