import { randomBytes } from 'node:crypto';
import {
  type AttributeValue,
  BatchGetItemCommand,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type QueryCommandInput,
} from '@aws-sdk/client-dynamodb';
import type { DueKey, Key, Range, Row, Table } from '../engine/ports/table.ts';
import { hashOf } from '../engine/records/format.ts';
import { enforceRecordSize, packBody, unpackBody } from '../engine/records/record-size.ts';
import { inBatches } from './batches.ts';
import { isNamed } from './client-options.ts';
import { tableLayout as layout } from './layout.ts';

/** One index partition takes 1,000 writes a second. Each shard costs every tick one query. Never lower it. */
const DUE_SHARDS = 8;
/** A write is billed by the started kilobyte, so a longer body is worth compressing. */
const PLAIN_BYTES = 700;
const GET_BATCH = 100;

type Item = Record<string, AttributeValue>;

export function dynamoTable(client: DynamoDBClient, TableName: string): Table {
  async function query(input: Omit<QueryCommandInput, 'TableName'>, limit = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    let ExclusiveStartKey: Item | undefined;
    do {
      const Limit = limit === Infinity ? undefined : limit - items.length;
      const page = await client.send(new QueryCommand({ ...input, TableName, Limit, ExclusiveStartKey }));
      for (const item of page.Items ?? []) items.push(item);
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey && items.length < limit);
    return items;
  }

  return {
    async get(key) {
      const { Item } = await client.send(
        new GetItemCommand({ TableName, Key: keyOf(key), ConsistentRead: true }),
      );
      return Item && rowOf(Item);
    },
    async getMany(keys) {
      const found = new Map<string, Row>();
      const distinct = new Map(keys.map((key) => [nameOf(key), keyOf(key)]));
      await inBatches([...distinct.values()], GET_BATCH, async (Keys) => {
        const reply = await client.send(
          new BatchGetItemCommand({ RequestItems: { [TableName]: { Keys, ConsistentRead: true } } }),
        );
        for (const row of reply.Responses?.[TableName]?.map(rowOf) ?? []) found.set(nameOf(row), row);
        return reply.UnprocessedKeys?.[TableName]?.Keys ?? [];
      });
      return keys.map((key) => found.get(nameOf(key)));
    },
    async put(row) {
      enforceRecordSize(row);
      // The SDK repeats a call whose reply was lost. The repeat finds its own token, and succeeds again.
      const token = { S: randomBytes(6).toString('base64url') };
      const isFirst = row.creates ?? row.version === 1;
      const command = new PutItemCommand({
        TableName,
        Item: { ...itemOf(row), writer: token },
        ConditionExpression: `${isFirst ? 'attribute_not_exists(#version)' : '#version = :before'} OR #writer = :token`,
        ExpressionAttributeNames: { '#version': 'version', '#writer': 'writer' },
        ExpressionAttributeValues: {
          ':token': token,
          ...(!isFirst && { ':before': numberOf(row.version - 1) }),
        },
      });
      return conditionHeld(client.send(command));
    },
    delete(key, version) {
      const command = new DeleteItemCommand({
        TableName,
        Key: keyOf(key),
        ConditionExpression: '#version = :version',
        ExpressionAttributeNames: { '#version': 'version' },
        ExpressionAttributeValues: { ':version': numberOf(version) },
      });
      return conditionHeld(client.send(command));
    },
    async range(range) {
      const { from, to, limit, descending } = range;
      if (
        limit === 0 ||
        (to !== undefined && (to === '' || Buffer.from(from ?? '').compare(Buffer.from(to)) > 0))
      )
        return [];
      return (
        await query({ ...conditionOf(range), ScanIndexForward: !descending, ConsistentRead: true }, limit)
      ).map(rowOf);
    },
    async due(by) {
      const shards = Array.from({ length: DUE_SHARDS }, (_, shard) =>
        query({
          IndexName: layout.dueIndex,
          KeyConditionExpression: '#shard = :shard AND #due <= :by',
          ExpressionAttributeNames: { '#shard': layout.dueShard, '#due': layout.due },
          ExpressionAttributeValues: { ':shard': numberOf(shard), ':by': numberOf(by) },
        }),
      );
      const keys = (await Promise.all(shards))
        .flat()
        .map((item): DueKey => ({ ...keyFrom(item), due: Number(item[layout.due]?.N) }));
      return keys.sort((a, b) => a.due - b.due);
    },
  };
}

async function conditionHeld(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (isNamed(error, 'ConditionalCheckFailedException')) return false;
    throw error;
  }
}

function conditionOf({ partition, from, to }: Range): Omit<QueryCommandInput, 'TableName'> {
  const bounds = from && to ? 'BETWEEN :from AND :to' : from ? '>= :from' : to ? '<= :to' : undefined;
  return {
    KeyConditionExpression: `${layout.partition} = :partition${bounds ? ` AND ${layout.sort} ${bounds}` : ''}`,
    ExpressionAttributeValues: {
      ':partition': { S: partition },
      ...(from && { ':from': { S: from } }),
      ...(to && { ':to': { S: to } }),
    },
  };
}

function numberOf(value: number): AttributeValue {
  return { N: String(value) };
}

function nameOf({ partition, sort }: Key): string {
  return `${partition}\0${sort}`;
}

function keyOf({ partition, sort }: Key): Item {
  return { [layout.partition]: { S: partition }, [layout.sort]: { S: sort } };
}

function keyFrom(item: Item): Key {
  return { partition: item[layout.partition]?.S ?? '', sort: item[layout.sort]?.S ?? '' };
}

function itemOf(row: Row): Item {
  const { version, body, due } = row;
  const item: Item = {
    ...keyOf(row),
    version: numberOf(version),
    body: Buffer.byteLength(body) <= PLAIN_BYTES ? { S: body } : { B: packBody(body) },
  };
  if (due === undefined) return item;
  const shard = parseInt(hashOf(nameOf(row)).slice(0, 4), 16) % DUE_SHARDS;
  return { ...item, [layout.dueShard]: numberOf(shard), [layout.due]: numberOf(due) };
}

function rowOf(item: Item): Row {
  const { version, body, [layout.due]: due } = item;
  return {
    ...keyFrom(item),
    version: Number(version?.N),
    body: body?.B ? unpackBody(body.B) : (body?.S ?? ''),
    due: due && Number(due.N),
  };
}
