import { isDeepStrictEqual } from 'node:util';
import { arnOf } from '../account.js';
import { jsonReply } from '../http.js';
import { openWork, pageOf, refuseRest, restError } from './remote-work.js';

const STATES = {
  running: 'RUNNING',
  stopping: 'CANCELLING',
  stopped: 'CANCELLED',
  succeeded: 'SUCCESS',
  failed: 'FAILED',
};
const OPERATIONS = {
  POST: 'StartJobRun',
  GET: 'ListJobRuns',
  'GET one': 'GetJobRun',
  'DELETE one': 'CancelJobRun',
};

/** Every application exists, except one called `absent`. */
export function emrServerless({ clock }) {
  const work = openWork(clock, STATES);
  const operations = {
    StartJobRun(input) {
      if (!/^[\w.-]{1,64}$/.test(input.clientToken) || input.name.length > 64)
        return restError(400, 'ValidationException', 'The token or the name fails a constraint.');
      const known = work.all.find((one) => one.input.clientToken === input.clientToken);
      if (known && !isDeepStrictEqual(known.input, input))
        return restError(409, 'ConflictException', 'The token was used for another request.');
      if (!known && work.settings.isFull)
        return restError(402, 'ServiceQuotaExceededException', 'The quota is used up.');
      return jsonReply(200, { jobRunId: (known ?? work.add(input)).id });
    },
    ListJobRuns({ nextToken: from, createdAtAfter }) {
      const [runs, nextToken] = pageOf(
        work.listed().filter(({ at }) => at >= Date.parse(createdAtAfter)),
        from,
      );
      return jsonReply(200, { jobRuns: runs.map(({ id, input }) => ({ id, name: input.name })), nextToken });
    },
    GetJobRun({ jobRunId }) {
      const { state, reason = '', seconds = 60, at } = work.look(work.find(jobRunId));
      const ran = seconds > 0 && { startedAt: at / 1000, totalExecutionDurationSeconds: seconds };
      return jsonReply(200, { jobRun: { jobRunId, state, stateDetails: reason, ...ran } });
    },
    CancelJobRun({ jobRunId }) {
      if (work.find(jobRunId).state !== 'RUNNING')
        return restError(400, 'ValidationException', 'It cannot be cancelled.');
      work.stop(work.find(jobRunId));
      return jsonReply(200, { jobRunId });
    },
  };
  return {
    work,
    read({ method, url, body }) {
      const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
      const [, , applicationId, part, jobRunId] = pathname.split('/');
      const operation = part === 'jobruns' && OPERATIONS[jobRunId ? `${method} one` : method];
      if (!operation) throw new Error(`The bed does not serve EMR Serverless' ${method} ${pathname}.`);
      const input = {
        applicationId,
        jobRunId,
        ...Object.fromEntries(searchParams),
        ...JSON.parse(String(body) || '{}'),
      };
      const resource = arnOf('emr-serverless', jobRunId ? pathname : `/applications/${applicationId}`);
      const needs = [{ action: `emr-serverless:${operation}`, resource }];
      const context = { 'iam:PassedToService': 'emr-serverless.amazonaws.com' };
      if (input.executionRoleArn)
        needs.push({ action: 'iam:PassRole', resource: input.executionRoleArn, context });
      return { operation, input, needs };
    },
    answer: ({ operation, input }) =>
      input.applicationId === 'absent'
        ? restError(404, 'ResourceNotFoundException', 'Application not found.')
        : operations[operation](input),
    refuse: refuseRest,
  };
}
