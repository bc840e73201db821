/** The calls that look at and stop a cluster's tasks, however many there are. */
import {
  DescribeTasksCommand,
  type ECSClient,
  type ListTasksRequest,
  paginateListTasks,
  StopTaskCommand,
  type Task,
} from '@aws-sdk/client-ecs';
import { inBatches } from './batches.ts';
import { isNamed } from './client-options.ts';

const DESCRIBE_BATCH = 100;

export async function listTasks(client: ECSClient, filter: ListTasksRequest): Promise<string[]> {
  const arns: string[] = [];
  for await (const { taskArns = [] } of paginateListTasks({ client }, filter)) arns.push(...taskArns);
  return arns;
}

/** Tasks that ECS does not know are left out. */
export async function describeTasks(
  client: ECSClient,
  cluster: string,
  arns: Iterable<string>,
): Promise<Task[]> {
  const described: Task[] = [];
  await inBatches([...new Set(arns)], DESCRIBE_BATCH, async (batch) => {
    const { tasks = [] } = await client.send(new DescribeTasksCommand({ cluster, tasks: batch }));
    described.push(...tasks);
    return [];
  });
  return described;
}

export async function stopTask(
  client: ECSClient,
  cluster: string,
  task: string,
  reason: string,
): Promise<void> {
  try {
    await client.send(new StopTaskCommand({ cluster, task, reason }));
  } catch (error) {
    // ECS does not know the task yet, or no longer.
    if (!isNamed(error, 'InvalidParameterException')) throw error;
  }
}
