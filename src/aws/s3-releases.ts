import type { Readable } from 'node:stream';
import { GetObjectCommand, HeadObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { CacheOptions } from '../releases/install/release-cache.ts';
import type { ReleaseStore } from '../releases/stack/stack-releases.ts';
import { isNamed } from './client-options.ts';

const PERMIT_SECONDS = 3600;
const CHECKSUM = 'x-amz-checksum-sha256';

export function s3Releases(client: S3Client, Bucket: string): ReleaseStore {
  return {
    has: (Key) =>
      client.send(new HeadObjectCommand({ Bucket, Key })).then(
        () => true,
        (error: unknown) => {
          if (isNamed(error, 'NotFound')) return false;
          throw error;
        },
      ),
    // The checksum is signed, and S3 refuses a body that does not match it. So no pusher can put other bytes under a hash.
    async permit(Key, { sha256, bytes }) {
      const ChecksumSHA256 = Buffer.from(sha256, 'hex').toString('base64');
      const put = new PutObjectCommand({ Bucket, Key, ChecksumSHA256, ContentLength: bytes });
      const url = await getSignedUrl(client, put, {
        expiresIn: PERMIT_SECONDS,
        unhoistableHeaders: new Set([CHECKSUM]),
      });
      return { sha256, url, headers: { [CHECKSUM]: ChecksumSHA256, 'content-length': String(bytes) } };
    },
  };
}

export function s3Reader(client: S3Client, Bucket: string): CacheOptions['open'] {
  return async (Key) => {
    try {
      return (await client.send(new GetObjectCommand({ Bucket, Key }))).Body as Readable;
    } catch (error) {
      if (isNamed(error, 'NoSuchKey')) return undefined;
      throw error;
    }
  };
}
