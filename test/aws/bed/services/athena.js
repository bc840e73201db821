import { isDeepStrictEqual } from 'node:util';
import { arnOf } from '../account.js';
import { awsJson, readJson, refuseJson } from './json-protocol.js';
import { openWork } from './remote-work.js';

const STATES = {
  running: 'RUNNING',
  stopping: 'RUNNING',
  stopped: 'CANCELLED',
  succeeded: 'SUCCEEDED',
  failed: 'FAILED',
};
const invalid = (Message) => awsJson(400, { __type: 'InvalidRequestException', Message });

/** DuckDB answers a SELECT. As on Athena, each parameter takes the place of its `?` as a piece of SQL. */
async function resultOf({ QueryString, ExecutionParameters = [] }) {
  if (!/^select/i.test(QueryString))
    return { columns: [{ Name: 'rows', Type: 'bigint' }], rows: [], UpdateCount: 3 };
  const { DuckDBConnection } = await import('@duckdb/node-api');
  const left = [...ExecutionParameters];
  const connection = await DuckDBConnection.create();
  const result = await connection.runAndReadAll(QueryString.replaceAll('?', () => left.shift()));
  connection.closeSync();
  const names = result.columnNames();
  const columns = names.map((Name, at) => ({
    Name,
    Type: /\w+/.exec(result.columnType(at))[0].toLowerCase(),
  }));
  return { columns, rows: [names, ...result.getRows()], UpdateCount: 0 };
}

export function athena({ clock }) {
  const work = openWork(clock, STATES);
  const locationOf = ({ id, input }) => `${input.ResultConfiguration.OutputLocation}${id}.csv`;
  const objectOf = (url) => url.replace('s3://', 'arn:aws:s3:::');

  const operations = {
    StartQueryExecution(input) {
      const { ClientRequestToken: token, ExecutionParameters: parameters = ['1'] } = input;
      if (token.length < 32 || token.length > 128)
        return invalid('The token must have 32 to 128 characters.');
      if (parameters.length === 0 || parameters.some(({ length }) => length < 1 || length > 1024))
        return invalid('The parameters fail a constraint.');
      if (!input.ResultConfiguration) return invalid('No output location provided.');
      const known = work.all.find((one) => one.input.ClientRequestToken === token);
      if (known && !isDeepStrictEqual(known.input, input))
        return invalid('Idempotent parameters do not match');
      if (!known && work.settings.isFull)
        return awsJson(400, { __type: 'TooManyRequestsException', Message: 'Too many queries are running.' });
      const isTrivial = input.QueryString.startsWith('SELECT 1 ');
      return awsJson(200, {
        QueryExecutionId: (known ?? work.add(input, isTrivial && { state: 'SUCCEEDED' })).id,
      });
    },
    GetQueryExecution(_, query) {
      const { state, reason } = work.look(query);
      const QueryExecution = {
        Status: { State: state, StateChangeReason: reason },
        ResultConfiguration: { OutputLocation: locationOf(query) },
        Statistics: { DataScannedInBytes: 12_345_678_901 },
      };
      return awsJson(200, { QueryExecution });
    },
    async GetQueryResults({ MaxResults = 1000 }, query) {
      if (query.state !== 'SUCCEEDED') return invalid('Query has not yet finished.');
      const { columns, rows, UpdateCount } = await resultOf(query.input);
      const Rows = rows.slice(0, MaxResults).map((row) => ({
        Data: row.map((value) => (value === null ? {} : { VarCharValue: String(value) })),
      }));
      const NextToken = rows.length >= MaxResults ? 'more' : undefined;
      return awsJson(200, {
        ResultSet: { Rows, ResultSetMetadata: { ColumnInfo: columns } },
        UpdateCount,
        NextToken,
      });
    },
    StopQueryExecution(_, query) {
      work.stop(query);
      return awsJson(200, {});
    },
  };

  /** Athena uses the catalog and the results' bucket with its caller's rights. Here they are judged with the call. */
  function furtherNeeds(operation, query) {
    const { QueryString, QueryExecutionContext, ResultConfiguration } = query.input;
    if (!ResultConfiguration) return [];
    const resource = objectOf(locationOf(query));
    if (operation === 'GetQueryResults') return [{ action: 's3:GetObject', resource }];
    if (operation !== 'StartQueryExecution') return [];
    const table = arnOf('glue', `table/${QueryExecutionContext.Database.toLowerCase()}/any`);
    return [
      { action: 's3:GetBucketLocation', resource: resource.split('/')[0] },
      { action: 's3:PutObject', resource },
      {
        action: /^insert/i.test(QueryString) ? 'glue:BatchCreatePartition' : 'glue:GetTable',
        resource: table,
      },
    ];
  }

  return {
    work,
    read(request) {
      const { operation, input } = readJson(request);
      if (!operations[operation]) throw new Error(`The bed does not serve Athena's ${operation}.`);
      const query = work.find(input.QueryExecutionId) ?? { id: 'new', input };
      const resource = arnOf('athena', `workgroup/${query.input.WorkGroup ?? 'primary'}`);
      return {
        operation,
        input,
        needs: [{ action: `athena:${operation}`, resource }, ...furtherNeeds(operation, query)],
      };
    },
    answer: ({ operation, input }) => operations[operation](input, work.find(input.QueryExecutionId)),
    refuse: refuseJson,
  };
}
