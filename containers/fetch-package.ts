/** Copies the S3 object that its argument names to stdout. It travels inside a task definition, so it cannot use the SDK. */
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { AwsClient } from 'aws4fetch';

const { env, argv } = process;
const ECS_AGENT = 'http://169.254.170.2';

async function bodyOf(what: string, request: Promise<Response>): Promise<Response> {
  const response = await request;
  if (response.ok) return response;
  throw new Error(`Could not fetch ${what}: ${response.status} ${await response.text()}`);
}

const relative = env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI;
const credentialsUrl = relative ? ECS_AGENT + relative : env.AWS_CONTAINER_CREDENTIALS_FULL_URI;
if (!credentialsUrl) throw new Error('This container has no task role.');
const role = (await (await bodyOf('credentials', fetch(credentialsUrl))).json()) as Record<
  'AccessKeyId' | 'SecretAccessKey' | 'Token',
  string
>;
const s3 = new AwsClient({
  accessKeyId: role.AccessKeyId,
  secretAccessKey: role.SecretAccessKey,
  sessionToken: role.Token,
  service: 's3',
  region: env.AWS_REGION,
});

const [object = '', endpoint = ''] = argv.slice(1);
const url = `${env.AWS_ENDPOINT_URL ?? endpoint}/${object.slice('s3://'.length)}`;
const { body } = await bodyOf(object, s3.fetch(url));
await pipeline(Readable.from(body ?? []), process.stdout);
