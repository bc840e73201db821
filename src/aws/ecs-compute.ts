import {
  ConflictException,
  DescribeTasksCommand,
  type ECSClient,
  paginateListTasks,
  RunTaskCommand,
  type RunTaskRequest,
  StopTaskCommand,
  type Task,
} from '@aws-sdk/client-ecs';
import { messageOf } from '../core/input-error.ts';
import type { Sighting } from '../core/scaling/roster.ts';
import type { Compute } from '../engine/ports/compute.ts';
import { inBatches } from './batches.ts';
import { isNamed } from './client-options.ts';
import { MAIN_CONTAINER, type Placement, variables } from './layout.ts';

/** It sets workers apart from the cluster's other tasks. */
const STARTED_BY = 'millrace-scaler';
const DESCRIBE_BATCH = 100;
/** After any other error, a task may have been started. */
const REFUSALS = [
  'AccessDeniedException',
  'BlockedException',
  'ClientException',
  'ClusterNotFoundException',
  'InvalidParameterException',
  'PlatformTaskDefinitionIncompatibilityException',
  'PlatformUnknownException',
];

/** Workers as standalone Fargate tasks. Any change to their code or size makes a new `taskDefinition`. */
export function ecsCompute(client: ECSClient, placement: Placement, taskDefinition: string): Compute {
  const { cluster } = placement;
  return {
    version: taskDefinition.slice(taskDefinition.lastIndexOf(':') + 1),
    async launch({ id, spot }) {
      const request: RunTaskRequest = {
        ...placement,
        ...(spot
          ? { capacityProviderStrategy: [{ capacityProvider: 'FARGATE_SPOT', weight: 1 }] }
          : { launchType: 'FARGATE' }),
        taskDefinition,
        clientToken: id,
        startedBy: STARTED_BY,
        overrides: {
          containerOverrides: [
            { name: MAIN_CONTAINER, environment: [{ name: variables.worker, value: id }] },
          ],
        },
      };
      try {
        const { tasks: [task] = [], failures: [failure] = [] } = await client.send(
          new RunTaskCommand(request),
        );
        if (task?.taskArn) return { kind: 'launched', handle: task.taskArn };
        return { kind: 'refused', reason: [failure?.reason, failure?.detail].filter(Boolean).join(': ') };
      } catch (error) {
        const [handle] = error instanceof ConflictException ? (error.resourceIds ?? []) : [];
        if (handle) return { kind: 'launched', handle };
        if (isNamed(error, ...REFUSALS)) return { kind: 'refused', reason: messageOf(error) };
        throw error;
      }
    },
    async list(handles) {
      const all = new Set(handles);
      for await (const { taskArns = [] } of paginateListTasks({ client }, { cluster, startedBy: STARTED_BY }))
        for (const arn of taskArns) all.add(arn);
      const sightings: Sighting[] = [];
      await inBatches([...all], DESCRIBE_BATCH, async (batch) => {
        const { tasks = [] } = await client.send(new DescribeTasksCommand({ cluster, tasks: batch }));
        sightings.push(...tasks.flatMap(sightingOf));
        return [];
      });
      return sightings;
    },
    async stop(task) {
      try {
        await client.send(
          new StopTaskCommand({ cluster, task, reason: 'Millrace removed it from the pool.' }),
        );
      } catch (error) {
        // ECS does not know the task yet, or no longer.
        if (!isNamed(error, 'InvalidParameterException')) throw error;
      }
    },
  };
}

function sightingOf({ taskArn: handle, overrides, lastStatus, stoppedReason, containers }: Task): Sighting[] {
  const id = overrides?.containerOverrides
    ?.flatMap(({ environment = [] }) => environment)
    .find(({ name }) => name === variables.worker)?.value;
  if (!id || !handle) return [];
  if (lastStatus !== 'STOPPED' && lastStatus !== 'DEPROVISIONING') return [{ id, handle }];
  const { reason, exitCode } = containers?.find(({ name }) => name === MAIN_CONTAINER) ?? {};
  const words = [stoppedReason, reason, exitCode !== undefined && `exit code ${exitCode}`];
  return [{ id, handle, ended: `${words.filter(Boolean).join(', ')}.` }];
}
