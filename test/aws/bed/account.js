/** The account that the bed plays, and the settings that keep the SDK and the CDK off the network. */
export const ACCOUNT = '000000000000';
export const REGION = 'us-east-1';

export const arnOf = (service, resource) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;

export const queueUrlOf = (name) => `http://127.0.0.1/${ACCOUNT}/${name}`;

/** Each role has an access key of its own, by which the bed knows it. */
export const credentialsOf = (role) => ({ accessKeyId: role, secretAccessKey: `dummy-${role}` });

/** The role of the test itself, which may do anything. */
export const OWNER = 'owner';

export function offlineEnvironment(endpoint = 'http://127.0.0.1:9', role = OWNER) {
  const { accessKeyId, secretAccessKey } = credentialsOf(role);
  return {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_REGION: REGION,
    AWS_ENDPOINT_URL: endpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
  };
}
