/** One Athena query for each try. */
import type { Athena, StartQueryExecutionInput } from '@aws-sdk/client-athena';
import { messageOf } from '../../core/base/errors.ts';
import type { Conf, Interval } from '../../dag/context.ts';
import { type AthenaParameter, type AthenaRow, literalsOf, rowsOf } from './athena-values.ts';
import { type AwsJob, awsJob } from './job/aws-job.ts';
import { ATHENA_OUTPUT_VARIABLE } from './job/needs.ts';
import { type JobOptions, matching, REGION, required, TEXT } from './job/options.ts';
import { type Call, consoleUrl, type Service } from './job/service.ts';
import { type AwsError, verdictOf } from './job/verdict.ts';

const SMALL = { rows: 500, bytes: 256 * 1024 };
const ONLY_READS = /^(?:\s|\(|--.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:select|with|values|show|describe)\b/i;

export interface AthenaOptions {
  /** One statement, with a `?` for each parameter. */
  query: string;
  /** The values of the `?`s, in order. A string is always text, and a Date is a timestamp in UTC. */
  parameters?: readonly AthenaParameter[];
  /** The database of tables that the query names without one. Default: `default`. */
  database?: string;
  /** Default: `primary`. */
  workGroup?: string;
  /** The `s3://` folder for results. Default: one in the stack's bucket, or locally the workgroup's. */
  output?: string;
  /** Default: the engine's own. */
  region?: string;
}

export interface AthenaResult {
  queryId: string;
  /** The `s3://` URL of the whole result, or null if Athena keeps it in its own storage. */
  location: string | null;
  bytesScanned: number;
  /** The whole result, or null if it has more than 500 rows or 256 KB. */
  rows: AthenaRow[] | null;
  /** For a statement that writes rows, how many. */
  rowsWritten?: number;
  url: string;
}

interface Plan {
  request: StartQueryExecutionInput;
}

type AthenaCall = Call<AthenaOptions, Plan, Athena>;

const linkTo = (region: string, id: string): string =>
  consoleUrl(region, 'athena', `/query-editor/history/${id}`);

async function submit(
  { client, plan, key, http }: AthenaCall,
  change?: Partial<StartQueryExecutionInput>,
): Promise<string> {
  // A token must have 32 characters or more.
  const request = { ...plan.request, ...change, ClientRequestToken: `millrace-${key}` };
  return (await client.startQueryExecution(request, http)).QueryExecutionId ?? '';
}

/**
 * Athena cannot be searched by token, and to repeat the query could start it. So a harmless one is sent under the
 * same token. If that is accepted, the real one never ran and now never can.
 */
async function find(call: AthenaCall): Promise<string | undefined> {
  const isInvalid = (error: unknown): boolean => (error as Error).name === 'InvalidRequestException';
  try {
    await submit(call, {
      QueryString: 'SELECT 1 -- Its task was cancelled.',
      ExecutionParameters: undefined,
    });
    return undefined;
  } catch (error) {
    if (!isInvalid(error)) throw error;
  }
  // Either the token is taken, or the workgroup or the place is one in which the real query cannot start.
  return submit(call).catch((error: unknown) => {
    if (!isInvalid(error)) throw error;
    return undefined;
  });
}

async function smallResult(
  { client, http }: AthenaCall,
  id: string,
): Promise<Pick<AthenaResult, 'rows' | 'rowsWritten'>> {
  try {
    // One more for the header, and one to show that there are too many.
    const page = await client.getQueryResults({ QueryExecutionId: id, MaxResults: SMALL.rows + 2 }, http);
    const rows = rowsOf(page.ResultSet ?? {});
    const isSmall =
      !page.NextToken && rows.length <= SMALL.rows && Buffer.byteLength(JSON.stringify(rows)) <= SMALL.bytes;
    return { rows: isSmall ? rows : null, rowsWritten: rows.length === 0 ? page.UpdateCount : undefined };
  } catch (error) {
    if (verdictOf(error as AwsError) !== 'refused') throw error;
    // To fail the try would run a query again that has done its work.
    console.log('%s', `The query succeeded, but its rows cannot be read: ${messageOf(error)}`);
    return { rows: null };
  }
}

const service: Service<AthenaOptions, Plan, Athena, AthenaResult> = {
  name: 'athena',
  title: 'Athena',
  noun: 'query',
  every: '10s',
  rules: {
    query: required({ ...TEXT, what: 'a statement of SQL' }),
    parameters: { what: 'a list', fits: Array.isArray },
    database: matching(/^[^\s*?]+$/, 'the name of a database'),
    workGroup: matching(/^[\w.-]{1,128}$/, 'the name of a workgroup'),
    output: matching(/^s3:\/\/[a-z\d.-]+(\/[^*?]*)?$/, 'an s3:// URL'),
    region: REGION,
  },
  needs: ({ query, workGroup = 'primary', database = 'default', output, region }, isPerRun) => ({
    athena: {
      workGroup: isPerRun('workGroup') ? undefined : workGroup,
      // The catalog keeps its names in lower case.
      database: isPerRun('database') ? undefined : database.toLowerCase(),
      output,
      writes: !ONLY_READS.test(query ?? ''),
      region,
    },
  }),
  plan({ query, parameters = [], database = 'default', workGroup = 'primary', output, region }) {
    const place = output ?? process.env[ATHENA_OUTPUT_VARIABLE];
    const request = {
      QueryString: query,
      // Athena refuses an empty list.
      ExecutionParameters: parameters.length > 0 ? literalsOf(parameters) : undefined,
      QueryExecutionContext: { Database: database },
      WorkGroup: workGroup,
      ResultConfiguration: place === undefined ? undefined : { OutputLocation: place.replace(/\/?$/, '/') },
    };
    return { request, region };
  },
  open: async (config) => new (await import('@aws-sdk/client-athena')).Athena(config),
  inDoubt: 'repeat',
  hiddenFor: () => 0,
  launch: (call) => submit(call),
  record: {
    find,
    async status(call, queryId) {
      const { QueryExecution: query } = await call.client.getQueryExecution(
        { QueryExecutionId: queryId },
        call.http,
      );
      const { State: state = 'unknown', StateChangeReason, AthenaError } = query?.Status ?? {};
      const output = async (): Promise<AthenaResult> => ({
        queryId,
        location: query?.ResultConfiguration?.OutputLocation ?? null,
        bytesScanned: query?.Statistics?.DataScannedInBytes ?? 0,
        ...(await smallResult(call, queryId)),
        url: linkTo(call.plan.region, queryId),
      });
      if (state === 'SUCCEEDED') return { is: 'succeeded', state, output };
      const is = state === 'FAILED' || state === 'CANCELLED' ? 'failed' : 'going';
      return { is, state, reason: StateChangeReason ?? AthenaError?.ErrorMessage };
    },
    stop: ({ client, http }, id) => client.stopQueryExecution({ QueryExecutionId: id }, http),
  },
  link: ({ region }, id) => id && linkTo(region, id),
};

/** Runs a query on Athena. */
export function athena<I extends Interval | null, C extends Conf = Conf, Item = unknown>(
  options: JobOptions<AthenaOptions, I, C, Item>,
): AwsJob<AthenaResult, I, C, Item> {
  return awsJob(service, options);
}
