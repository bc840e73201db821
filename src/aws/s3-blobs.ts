import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import type { Blobs } from '../engine/ports/blobs.ts';
import { isNamed } from './client-options.ts';

const DELETES_AT_ONCE = 8;

export function s3Blobs(client: S3Client, Bucket: string): Blobs {
  return {
    async put(Key, text) {
      await client.send(
        new PutObjectCommand({
          Bucket,
          Key,
          Body: Buffer.from(text),
          ContentType: 'text/plain; charset=utf-8',
        }),
      );
    },
    async get(Key) {
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
        return Buffer.from((await Body?.transformToByteArray()) ?? []).toString();
      } catch (error) {
        if (isNamed(error, 'NoSuchKey')) return undefined;
        throw error;
      }
    },
    async deleteIn(Prefix, most) {
      let deleted = 0;
      for (let more = true; more && deleted < most;) {
        const { Contents = [], IsTruncated = false } = await client.send(
          new ListObjectsV2Command({ Bucket, Prefix, MaxKeys: most - deleted }),
        );
        await pMap(Contents, ({ Key }) => client.send(new DeleteObjectCommand({ Bucket, Key })), {
          concurrency: DELETES_AT_ONCE,
        });
        deleted += Contents.length;
        more = IsTruncated;
      }
      return deleted;
    },
  };
}
