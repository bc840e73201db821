/** The ways in which a test calls the bed from outside, as some role or with a token. */
import { execFile } from 'node:child_process';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { ECSClient } from '@aws-sdk/client-ecs';
import { S3Client } from '@aws-sdk/client-s3';
import { SNSClient } from '@aws-sdk/client-sns';
import { SQSClient } from '@aws-sdk/client-sqs';
import { remoteOperations } from '../../../dist/src/api/client.js';
import { signWith } from '../../../dist/src/aws/sign-request.js';
import { credentialsOf, offlineEnvironment, OWNER, REGION } from './account.js';
import { inRepo } from './project.js';

export function callersOf({ endpoint, url, scratch }) {
  const sign = (request, role = OWNER) => signWith({ ...credentialsOf(role), region: REGION }, request);
  return {
    sign,
    sdk(role = OWNER) {
      const options = () => ({ endpoint, region: REGION, credentials: credentialsOf(role) });
      return {
        dynamodb: new DynamoDBClient(options()),
        ecs: new ECSClient(options()),
        s3: new S3Client(options()),
        sns: new SNSClient(options()),
        sqs: new SQSClient({ ...options(), useQueueUrlAsEndpoint: false }),
      };
    },
    apiAs: ({ role, token }) => remoteOperations(url, { token, sign: (request) => sign(request, role) }),
    /** Runs one of the repository's programs in an empty folder. */
    exec(program, args, { role, env, signal, cwd = scratch.folder() } = {}) {
      const options = {
        cwd,
        signal,
        killSignal: 'SIGKILL',
        env: { PATH: process.env.PATH, NO_COLOR: '1', ...offlineEnvironment(endpoint, role), ...env },
      };
      return new Promise((resolve) => {
        execFile(process.execPath, [inRepo(program), ...args], options, (error, stdout, stderr) =>
          resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
        );
      });
    },
  };
}
