import { arnOf } from '../account.js';
import { jsonReply } from '../http.js';
import { openWork, pageOf, refuseRest, restError } from './remote-work.js';

const STATES = {
  running: 'RUNNING',
  stopping: 'RUNNING',
  stopped: 'FAILED',
  succeeded: 'SUCCEEDED',
  failed: 'FAILED',
};
const error = (message) => restError(400, 'ClientException', message);
const named = (kind, name) => (name.startsWith('arn:') ? name : arnOf('batch', `${kind}/${name}`));
const tagged = (key, tags = {}) =>
  Object.fromEntries(Object.entries(tags).map(([name, value]) => [`${key}/${name}`, value]));

/** Every queue exists, except one called `absent`. Each submit is a new job, as there is no token. */
export function batch({ clock }) {
  const work = openWork(clock, STATES);
  const operations = {
    SubmitJob(input) {
      if (!/^[a-z\d][\w-]{0,127}$/i.test(input.jobName)) return error('The name is not valid.');
      if (input.jobQueue === 'absent') return error('Job queue not found.');
      return work.settings.isFull ? refuseRest('throttled') : jsonReply(200, { jobId: work.add(input).id });
    },
    ListJobs({ jobQueue, filters: [{ values }], nextToken: from }) {
      const fits = ({ input }) => input.jobQueue === jobQueue && input.jobName === values[0];
      const [jobs, nextToken] = pageOf(work.listed().filter(fits), from);
      return jsonReply(200, { jobSummaryList: jobs.map(({ id }) => ({ jobId: id })), nextToken });
    },
    DescribeJobs({ jobs: [jobId] }) {
      const { state, reason, exitCode } = work.look(work.find(jobId));
      const container = { exitCode, logStreamName: `main/default/${jobId}` };
      return jsonReply(200, { jobs: [{ jobId, status: state, statusReason: reason, container }] });
    },
    TerminateJob({ jobId }) {
      work.stop(work.find(jobId));
      return jsonReply(200, {});
    },
  };

  function needsOf(operation, { jobId, jobQueue, jobDefinition, tags }) {
    const action = `batch:${operation}`;
    if (operation === 'TerminateJob')
      return [
        {
          action,
          resource: named('job', jobId),
          context: tagged('aws:ResourceTag', work.find(jobId).input.tags),
        },
      ];
    if (operation !== 'SubmitJob') return [{ action, resource: '*' }];
    const revision = /:\d+$/.test(jobDefinition) ? jobDefinition : `${jobDefinition}:7`;
    const context = tags && { 'aws:TagKeys': Object.keys(tags) };
    return [named('job-queue', jobQueue), named('job-definition', revision), named('job', 'new')].flatMap(
      (resource) =>
        [action, ...(tags ? ['batch:TagResource'] : [])].map((one) => ({ action: one, resource, context })),
    );
  }

  return {
    work,
    read({ url, body }) {
      const operation = Object.keys(operations).find((name) => url === `/v1/${name.toLowerCase()}`);
      if (!operation) throw new Error(`The bed does not serve Batch's ${url}.`);
      const input = JSON.parse(body);
      return { operation, input, needs: needsOf(operation, input) };
    },
    answer: ({ operation, input }) => operations[operation](input),
    refuse: refuseRest,
  };
}
