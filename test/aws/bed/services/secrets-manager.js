import { arnOf } from '../account.js';
import { awsJson, readJson, refuseJson } from './json-protocol.js';

/** A secret's ARN ends in six random characters. They are added to a name, and to an ARN that does not seem to have them. */
function wholeArnOf(id) {
  if (!id.startsWith('arn:')) return arnOf('secretsmanager', `secret:${id}-AbC123`);
  return /-[a-z\d]{6}$/i.test(id) ? id : `${id}-AbC123`;
}

/** `secrets` maps each name to its text. */
export function findSecret(secrets, id) {
  const ARN = wholeArnOf(id);
  const [Name, SecretString] = [...secrets].find(([name]) => wholeArnOf(name) === ARN) ?? [];
  return Name && { ARN, Name, SecretString };
}

export function secretsManager({ secrets }) {
  return {
    read(request) {
      const { operation, input } = readJson(request);
      return {
        operation,
        input,
        needs: [{ action: `secretsmanager:${operation}`, resource: wholeArnOf(input.SecretId) }],
      };
    },
    answer({ input, units }) {
      units.secretsCall = 1;
      const secret = findSecret(secrets, input.SecretId);
      if (secret) return awsJson(200, secret);
      return awsJson(400, { __type: 'ResourceNotFoundException', message: 'There is no such secret.' });
    },
    refuse: refuseJson,
  };
}
