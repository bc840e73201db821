import { arnOf } from '../account.js';
import { awsJson, readJson, refuseJson } from './json-protocol.js';
import { openWork, pageOf } from './remote-work.js';

const STATES = {
  running: 'RUNNING',
  stopping: 'STOPPING',
  stopped: 'STOPPED',
  succeeded: 'SUCCEEDED',
  failed: 'FAILED',
};
const error = (type, Message) => awsJson(400, { __type: type, Message });

/** Every job exists, except one called `absent`. Each start is a new run, as there is no token. */
export function glue({ clock }) {
  const work = openWork(clock, STATES);
  const runOf = ({ id, input, state, reason, at, seconds = 60, attempt = 0, previous }) => ({
    Id: id,
    Arguments: input.Arguments,
    JobRunState: state,
    ErrorMessage: reason,
    StartedOn: at / 1000,
    CompletedOn: state === 'RUNNING' ? undefined : clock.now() / 1000,
    ExecutionTime: seconds,
    Attempt: attempt,
    PreviousRunId: previous,
  });
  const operations = {
    StartJobRun: (input) =>
      work.settings.isFull
        ? error('ConcurrentRunsExceededException', `Concurrent runs exceeded for ${input.JobName}`)
        : awsJson(200, { JobRunId: work.add(input).id }),
    GetJob: () => awsJson(200, { Job: { MaxRetries: work.settings.maxRetries ?? 0 } }),
    GetJobRun: ({ RunId }) => awsJson(200, { JobRun: runOf(work.look(work.find(RunId))) }),
    GetJobRuns({ JobName, NextToken: from }) {
      const [runs, NextToken] = pageOf(
        work.listed().filter(({ input }) => input.JobName === JobName),
        from,
      );
      return awsJson(200, { JobRuns: runs.map(runOf), NextToken });
    },
    BatchStopJobRun({ JobRunIds: [JobRunId] }) {
      const run = work.find(JobRunId);
      if (run.state !== 'RUNNING' || work.settings.refusesStops)
        return awsJson(200, {
          Errors: [{ JobRunId, ErrorDetail: { ErrorMessage: 'It cannot be stopped.' } }],
        });
      work.stop(run);
      return awsJson(200, { SuccessfulSubmissions: [{ JobRunId }] });
    },
  };
  return {
    work,
    read(request) {
      const { operation, input } = readJson(request);
      if (!operations[operation]) throw new Error(`The bed does not serve Glue's ${operation}.`);
      return {
        operation,
        input,
        needs: [{ action: `glue:${operation}`, resource: arnOf('glue', `job/${input.JobName}`) }],
      };
    },
    answer: ({ operation, input }) =>
      input.JobName === 'absent'
        ? error('EntityNotFoundException', 'Job not found.')
        : operations[operation](input),
    refuse: refuseJson,
  };
}
