import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { AwsClient } from 'aws4fetch';
import { InputError, messageOf } from '../core/input-error.ts';

const findCredentials = defaultProvider();

/** Signs a request to API Gateway with the usual AWS credentials: the environment, a profile, SSO or a role. */
export async function signRequest(request: Request): Promise<Request> {
  const { hostname } = new URL(request.url);
  const region =
    /\.execute-api\.([^.]+)\./.exec(hostname)?.[1] ??
    process.env.AWS_REGION ??
    process.env.AWS_DEFAULT_REGION;
  if (!region) throw new InputError(`The region of ${hostname} is not in its name. Set AWS_REGION.`);
  const credentials = await findCredentials().catch((error: unknown) => {
    throw new InputError(
      `The stack needs AWS credentials, or a Cognito token in MILLRACE_TOKEN. ${messageOf(error)}`,
    );
  });
  return new AwsClient({ ...credentials, region, service: 'execute-api' }).sign(request);
}
