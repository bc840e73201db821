import { arnOf } from '../account.js';
import { awsJson, readJson, refuseJson } from './json-protocol.js';

/** `secrets` maps each name to its text. */
export function secretsManager({ secrets }) {
  // A secret's ARN ends in six random characters.
  const arnFor = (id) => (id.startsWith('arn:') ? id : arnOf('secretsmanager', `secret:${id}-AbC123`));
  return {
    read(request) {
      const { operation, input } = readJson(request);
      return {
        operation,
        input,
        needs: [{ action: `secretsmanager:${operation}`, resource: arnFor(input.SecretId) }],
      };
    },
    answer({ input, units }) {
      units.secretsCall = 1;
      const ARN = arnFor(input.SecretId);
      const [Name, SecretString] = [...secrets].find(([name]) => arnFor(name) === ARN) ?? [];
      if (Name) return awsJson(200, { ARN, Name, SecretString });
      return awsJson(400, { __type: 'ResourceNotFoundException', message: 'There is no such secret.' });
    },
    refuse: refuseJson,
  };
}
