/** A stack's state as files: the table's items as DynamoDB's JSON, one a line, and the bucket's blobs. */
import { isUtf8 } from 'node:buffer';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { paginateScan, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, paginateListObjectsV2, PutObjectCommand } from '@aws-sdk/client-s3';

/** It has a folder for each version. */
export const FIXTURES = fileURLToPath(new URL('../fixtures/stored', import.meta.url));
export const TEMPLATES = fileURLToPath(new URL('../fixtures/templates', import.meta.url));

const binaryAs = (convert) => (name, value) => (name === 'B' ? convert(value) : value);
const toBase64 = binaryAs((bytes) => Buffer.from(bytes).toString('base64'));
const fromBase64 = binaryAs((text) => Buffer.from(text, 'base64'));

export async function saveDump(folder, { dynamodb, TableName, s3, Bucket }) {
  const items = [];
  for await (const { Items } of paginateScan({ client: dynamodb }, { TableName, ConsistentRead: true }))
    items.push(...Items);
  const blobs = [];
  for await (const { Contents } of paginateListObjectsV2({ client: s3 }, { Bucket })) {
    for (const { Key } of Contents) {
      const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }));
      const bytes = await Body.transformToByteArray();
      blobs.push(isUtf8(bytes) ? { Key, Body: Buffer.from(bytes).toString() } : { Key, B: bytes });
    }
  }
  for (const [name, values] of Object.entries({ 'table.jsonl': items, 'blobs.jsonl': blobs }))
    writeFileSync(
      join(folder, name),
      values
        .map((value) => `${JSON.stringify(value, toBase64)}\n`)
        .sort()
        .join(''),
    );
}

export function readLines(path) {
  return readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line, fromBase64));
}

export async function restoreDump(folder, { dynamodb, TableName, s3, Bucket }) {
  const read = (name) => readLines(join(folder, name));
  for (const Item of read('table.jsonl')) await dynamodb.send(new PutItemCommand({ TableName, Item }));
  for (const { Key, B, Body = B } of read('blobs.jsonl'))
    await s3.send(new PutObjectCommand({ Bucket, Key, Body }));
}
