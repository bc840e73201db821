import { arnOf } from '../account.js';
import { awsJson, forwardJson, readJson, refuseJson } from './json-protocol.js';

const WRITES = ['PutItem', 'DeleteItem'];

function bytesOf(item = {}) {
  const sizeOf = ({ S, N, B }) =>
    N ? Math.ceil(N.length / 2) + 1 : B ? Buffer.byteLength(B, 'base64') : Buffer.byteLength(S);
  return Object.entries(item).reduce((sum, [name, value]) => sum + name.length + sizeOf(value), 0);
}

function keyIn(item, schema) {
  const values = schema.map(({ AttributeName }) => item?.[AttributeName]);
  return values.every(Boolean) ? JSON.stringify(values) : undefined;
}

/** Entering or leaving a keys-only index is one write, and moving within it is two. */
function indexWrites(before, after, { KeySchema }) {
  const keys = [before, after].map((item) => keyIn(item, KeySchema));
  return keys[0] === keys[1] ? 0 : keys.filter(Boolean).length;
}

export function dynamodb({ port, stack }) {
  /** What was last written under each key. dynalite's own figures leave out indexes and failed conditions. */
  const written = new Map();

  function leadingKeys(
    { TableName, Item, Key, RequestItems, KeyConditionExpression, ExpressionAttributeValues },
    table,
  ) {
    if (KeyConditionExpression)
      return Object.values(ExpressionAttributeValues[/= (:\w+)/.exec(KeyConditionExpression)[1]]);
    const keys = TableName ? [Item ?? Key] : (RequestItems[table].Keys ?? []);
    const partition = stack().named(table).properties.KeySchema[0].AttributeName;
    return [...new Set(keys.flatMap((key) => key?.[partition].S ?? []))];
  }

  function writeUnits({ TableName, Item, Key }, succeeded) {
    const { KeySchema, GlobalSecondaryIndexes = [] } = stack().named(TableName).properties;
    const key = TableName + keyIn(Item ?? Key, KeySchema);
    const before = written.get(key);
    const units = Math.ceil(Math.max(bytesOf(before), bytesOf(Item), 1) / 1024);
    if (!succeeded) return units;
    written.set(key, Item);
    return GlobalSecondaryIndexes.reduce((sum, index) => sum + indexWrites(before, Item, index), units);
  }

  /** Every key costs a read, even one that names nothing. */
  async function batchGet(call, request) {
    const [[table, wanted]] = Object.entries(call.input.RequestItems);
    const served = call.fault === 'partial' ? Math.ceil(wanted.Keys.length / 2) : wanted.Keys.length;
    const part = (...range) => ({ [table]: { ...wanted, Keys: wanted.Keys.slice(...range) } });
    const { status, output } = await forwardJson(port, request, { RequestItems: part(0, served) });
    const items = output.Responses?.[table] ?? [];
    call.units.dynamoRead = items.reduce(
      (sum, item) => sum + Math.ceil(bytesOf(item) / 4096),
      served - items.length,
    );
    return awsJson(status, {
      ...output,
      ...(served < wanted.Keys.length && { UnprocessedKeys: part(served) }),
    });
  }

  return {
    read(request) {
      const { operation, input } = readJson(request);
      const tables = input.TableName ? [input.TableName] : Object.keys(input.RequestItems);
      const needs = tables.map((table) => ({
        action: `dynamodb:${operation}`,
        resource: arnOf('dynamodb', `table/${table}${input.IndexName ? `/index/${input.IndexName}` : ''}`),
        context: { 'dynamodb:LeadingKeys': leadingKeys(input, table) },
      }));
      return { operation, input, needs };
    },
    async answer(call, request) {
      const { operation, input } = call;
      if (operation === 'BatchGetItem') return batchGet(call, request);
      const { status, output } = await forwardJson(port, request, {
        ...input,
        ReturnConsumedCapacity: 'TOTAL',
      });
      if (WRITES.includes(operation)) call.units.dynamoWrite = writeUnits(input, status === 200);
      if (['GetItem', 'Query', 'Scan'].includes(operation)) {
        call.units.dynamoRead = Math.max(
          output.ConsumedCapacity?.CapacityUnits ?? 0,
          input.ConsistentRead ? 1 : 0.5,
        );
        call.itemsRead = output.ScannedCount ?? (output.Item ? 1 : 0);
      }
      return awsJson(status, output);
    },
    refuse: refuseJson,
  };
}
