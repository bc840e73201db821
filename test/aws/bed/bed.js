/** The AWS test bed: a synthesized stack, run on loopback. `README.md` beside this file says how to use and extend it. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { parseDuration } from '../../../dist/src/core/time/duration.js';
import { assetPublisher, publishRelease } from './assets.js';
import { callersOf } from './callers.js';
import { openClock } from './clock.js';
import { openCloudFormation } from './cloudformation.js';
import { openEventSources } from './event-sources.js';
import { openFargate } from './fargate.js';
import { openFrontDoor } from './front-door.js';
import { openGateway } from './gateway.js';
import { iamOf } from './iam.js';
import { openLambda } from './lambda.js';
import { openScratch } from './project.js';
import { openQueues } from './queues.js';
import { cloudWatch } from './services/cloudwatch.js';
import { dataServices } from './services/data-services.js';
import { dynamodb } from './services/dynamodb.js';
import { ecs } from './services/ecs.js';
import { ec2 } from './services/ec2.js';
import { iamApi } from './services/iam-api.js';
import { lambdaApi } from './services/lambda-api.js';
import { logs } from './services/logs.js';
import { s3 } from './services/s3.js';
import { findSecret, secretsManager } from './services/secrets-manager.js';
import { serviceQuotas } from './services/service-quotas.js';
import { ses } from './services/ses.js';
import { sns } from './services/sns.js';
import { sqs } from './services/sqs.js';
import { stepFunctions } from './services/step-functions.js';
import { startStandIns } from './stand-ins.js';
import { synthesize } from './synthesize.js';
import { resolveTemplate } from './template.js';
import { openTokens } from './tokens.js';
import { areWorkersAtRest } from './workers.js';

const POLL_MS = { least: 10, most: 200 };
const MOST_MINUTES = 180;

/** `project` is a folder, or its files by path. With none, the account is empty. The other options go to `synthesize`. */
export async function startBed(project, { now = new Date(), ...options } = {}) {
  const settings = {
    /** The account's limit on calls at once. */
    quota: 1000,
    /** Its own quota of Fargate vCPUs, if it has one. */
    fargateQuota: undefined,
    /** When ECS's service-linked role was made. A new account has none. */
    ecsRoleSince: 0,
    /** A deploy fails at the resource whose logical id matches. */
    refusedResource: undefined,
    /** Batches at once from one queue, if its mapping allows as many. Each takes a process. */
    pollers: 2,
    /** The most messages that a batch from a queue, given by its ARN, may now hold. */
    batchLimit: () => Infinity,
  };
  const errors = [];
  const onError = (error) => void errors.push(error);
  const secrets = new Map();
  const market = { rows: [], shapes: {} };
  let deployed = {};
  /** What the last deploy that succeeded left. */
  let standing;
  const stack = () => deployed.stack;
  const allows = (role, need) => deployed.iam.allows(role, need);

  const scratch = openScratch();
  const clock = openClock(scratch.folder(), new Date(now).getTime());
  const standIns = await startStandIns();
  const queues = openQueues(standIns.sqsStore);
  const lambda = openLambda({ scratch, clock, settings });
  const sources = openEventSources({ queues, lambda, settings, clock, onError });
  const assetOf = (code) => deployed.assembly.assetOf(code);
  const prepare = assetPublisher({ scratch, assetOf, s3: () => callers.sdk().s3 });
  async function secretFor({ ExecutionRoleArn }, arn) {
    const { ARN, SecretString } = findSecret(secrets, arn) ?? {};
    const need = { action: 'secretsmanager:GetSecretValue', resource: ARN };
    return ARN && (await allows(stack().named(ExecutionRoleArn).id, need)) ? SecretString : undefined;
  }
  const fargate = await openFargate({
    scratch,
    clock,
    stack,
    endpoint: () => door.url,
    prepare,
    secretFor,
    onError,
  });
  const data = dataServices({ clock });
  const services = {
    ...data.services,
    states: stepFunctions({ stack, allows, fargate, clock, endpoint: () => door.url, onError }),
    ecs: ecs({ fargate, stack }),
    dynamodb: dynamodb({ port: standIns.dynalitePort, stack }),
    sqs: sqs({ port: standIns.fauxqsPort, traced: sources.traced }),
    s3: s3({ port: standIns.fauxqsPort, allows, stack, clock }),
    sns: sns({ port: standIns.fauxqsPort, stack }),
    ses: ses(),
    secretsmanager: secretsManager({ secrets }),
    lambda: lambdaApi({ settings, lambda }),
    iam: iamApi({ settings, clock }),
    monitoring: cloudWatch({ lambda, stack, clock }),
    servicequotas: serviceQuotas({ settings }),
    ec2: ec2({ market }),
    logs: logs({ fargate, stack }),
  };
  const door = await openFrontDoor({ services, allows, onError });
  const tokens = openTokens(stack, clock);
  const gateway = await openGateway({ stack, iam: () => deployed.iam, lambda, tokens, onError });
  const callers = callersOf({ endpoint: door.url, url: gateway.url, scratch });
  const formation = openCloudFormation({
    stack,
    refresh,
    tick: () => bed.tick(),
    around: { sdk: callers.sdk(), services, lambda, fargate, settings },
  });
  async function refresh(assembly = deployed.assembly) {
    const resolved = resolveTemplate(assembly.template, gateway.url, formation.data);
    const ofType = (type) => resolved.ofType(type).filter(({ id }) => !formation.deleted.has(id));
    const left = { ...resolved, ofType };
    const isSame = assembly === deployed.assembly && formation.deleted.size === 0;
    deployed = { assembly, stack: resolved, iam: isSame ? deployed.iam : iamOf(left) };
    lambda.deploy(resolved, assembly.assetOf, door.url);
    await sources.deploy(left, deployed.iam);
  }
  let advancedTo = 0;
  const workersAtRest = () => areWorkersAtRest(bed, advancedTo);

  const bed = {
    ...callers,
    url: gateway.url,
    api: callers.apiAs({}),
    token: tokens.issue,
    calls: door.calls,
    intercept: door.intercept,
    now: clock.now,
    settings,
    secrets,
    market,
    scratch,
    queues,
    lambda,
    fargate,
    executions: services.states.executions,
    otherMachines: services.states.otherMachines,
    otherFunctions: services.lambda.otherFunctions,
    work: data.work,
    subscriptions: services.sns.subscriptions,
    ses: services.ses,
    alarmState: services.monitoring.alarmState,
    get stack() {
      return deployed.stack;
    },
    get assembly() {
      return deployed.assembly;
    },

    async deploy(next, nextOptions = options) {
      const folder = typeof next === 'string' ? next : scratch.folder(next);
      await bed.deployAssembly(synthesize(scratch, folder, nextOptions));
    },
    async deployAssembly(assembly) {
      formation.deleted.clear();
      await refresh(assembly);
      await publishRelease(callers.sdk().s3, assembly, stack());
      await formation.deploy(standing?.stack).catch(async (error) => {
        await refresh(standing?.assembly);
        throw error;
      });
      standing = deployed;
    },
    destroy: formation.destroy,

    /** Fires each scheduled rule once. */
    async tick() {
      for (const rule of stack().ofType('AWS::Events::Rule')) {
        const { Arn, properties } = rule;
        if (
          formation.deleted.has(rule.id) ||
          !properties.ScheduleExpression ||
          properties.State !== 'ENABLED'
        )
          continue;
        const time = new Date(clock.now()).toISOString();
        const event = {
          id: randomUUID(),
          source: 'aws.events',
          'detail-type': 'Scheduled Event',
          time,
          resources: [Arn],
          detail: {},
        };
        for (const target of properties.Targets) {
          if (!deployed.iam.mayInvoke('events.amazonaws.com', target.Arn, Arn))
            throw new Error(`${Arn} may not call ${target.Arn}.`);
          await lambda.invoke(target.Arn, target.Input ? JSON.parse(target.Input) : event, { isAsync: true });
        }
      }
    },
    /** Moves the functions' clock, and every delay and visibility timeout. It fires no tick. */
    advance(duration) {
      const ms = parseDuration(duration);
      clock.advance(ms);
      advancedTo = clock.now();
      queues.advance(ms);
    },
    /**
     * On AWS a hundred runners outpace one step of the scheduler, so nudges pile up. The bed has few runners,
     * so this holds nudges back until `size` of them wait, or no live task is left to add to them.
     */
    gatherNudges(size) {
      const [nudges, live] = [/Nudges(?!Dead)/, /Live(?!Dead)/].map(
        (id) => stack().one('AWS::SQS::Queue', id).Arn,
      );
      const isReady = () =>
        queues.visible(nudges) >= size || queues.visible(live) + queues.hidden(live) === 0;
      settings.batchLimit = (queue) => (queue !== nudges ? Infinity : isReady() ? size : 0);
    },
    /** Polls until `condition` gives something. A fault of the bed itself is thrown from here. */
    async until(condition) {
      for (;;) {
        if (errors.length > 0) throw errors.shift();
        const began = performance.now();
        const value = await condition();
        if (value) return value;
        // A costly look would take the processor from what it waits for.
        await delay(Math.min(POLL_MS.least + 5 * (performance.now() - began), POLL_MS.most));
      }
    },
    /** Waits until no function is at work on a message, and none can be received. */
    settle: () => bed.until(sources.isIdle),
    /** Lets minutes pass, each with its tick, until `condition` gives something. */
    async minutesUntil(condition) {
      for (let minute = 0; minute < MOST_MINUTES; minute++) {
        await bed.until(() => workersAtRest() && sources.isIdle());
        const value = await condition();
        if (value) return value;
        bed.advance('1m');
        await bed.settle();
        await bed.tick();
      }
      throw new Error(
        `It did not happen in ${MOST_MINUTES} minutes. The last logs:\n${lambda.logs
          .slice(-5)
          .map(({ line }) => line)
          .join('\n')}`,
      );
    },
    async close() {
      onError(new Error('The bed is closed.'));
      sources.close();
      services.states.close();
      await Promise.all([lambda.close(), fargate.close()]);
      gateway.close();
      door.close();
      await standIns.close();
      clock.close();
      scratch.remove();
    },
  };

  if (project === undefined) return bed;
  await bed.deploy(project).catch(async (error) => {
    const [cause = error] = errors;
    await bed.close();
    throw cause;
  });
  return bed;
}
