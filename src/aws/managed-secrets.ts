import { GetSecretValueCommand, type SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { LRUCache } from 'lru-cache';
import { InputError, NotFoundError } from '../core/base/errors.ts';
import { MINUTE } from '../core/time/duration.ts';
import type { Secrets } from '../runner/try-services.ts';
import { isNamed } from './client-options.ts';

/** A secret's name lies under the deployment's prefix. A whole ARN reaches any secret that was granted. */
export function managedSecrets(client: SecretsManagerClient, prefix: string): Secrets {
  async function read(name: string): Promise<string> {
    const SecretId = name.startsWith('arn:') ? name : prefix + name;
    try {
      const { SecretString } = await client.send(new GetSecretValueCommand({ SecretId }));
      if (SecretString === undefined)
        throw new InputError(`The secret "${SecretId}" is binary. Store it as text.`);
      return SecretString;
    } catch (error) {
      if (!isNamed(error, 'ResourceNotFoundException')) throw error;
      throw new NotFoundError(`There is no secret "${name}". Create "${SecretId}" in Secrets Manager.`);
    }
  }

  // Each read is billed, and a rotated secret is in use within a minute.
  const cache = new LRUCache<string, string>({ max: 1_000, ttl: MINUTE, fetchMethod: read });
  return { get: (name) => cache.forceFetch(name) };
}
