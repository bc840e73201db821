import { arnOf } from '../account.js';
import { awsJson, readJson, refuseJson } from './json-protocol.js';

/** GetLogEvents, over what Fargate's tasks have printed. It gives one line a page, and ends by repeating the token. */
export function logs({ fargate, stack }) {
  function isStreamOf(task, { logGroupName, logStreamName }) {
    const [{ Name, LogConfiguration }] = stack().named(task.taskDefinitionArn).properties
      .ContainerDefinitions;
    const { 'awslogs-group': group, 'awslogs-stream-prefix': prefix } = LogConfiguration.Options;
    return logGroupName === group && logStreamName === `${prefix}/${Name}/${task.taskArn.split('/').at(-1)}`;
  }
  return {
    read(request) {
      const { operation, input } = readJson(request);
      const resource = arnOf('logs', `log-group:${input.logGroupName}:log-stream:${input.logStreamName}`);
      return { operation, input, needs: [{ action: `logs:${operation}`, resource }] };
    },
    answer({ input }) {
      const task = fargate.tasks.find((one) => one.startedAt && isStreamOf(one, input));
      if (!task)
        return awsJson(400, { __type: 'ResourceNotFoundException', message: 'There is no such stream.' });
      const from = Number(input.nextToken?.slice(2) ?? 0);
      const events = fargate.logs
        .filter((entry) => entry.task === task)
        .slice(from, from + 1)
        .map(({ line, at }) => ({ message: line, timestamp: at }));
      return awsJson(200, { events, nextForwardToken: `f/${from + events.length}` });
    },
    refuse: refuseJson,
  };
}
