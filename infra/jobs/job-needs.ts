import { Stack } from 'aws-cdk-lib';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { DATA_PREFIX } from '../../src/aws/layout.ts';
import { ATHENA_OUTPUT_VARIABLE, type Needs } from '../../src/integrations/aws/job/needs.ts';
import type { Shared } from '../engine-function.ts';
import { addContainers } from './containers.ts';
import { allowAthenaOutput, rights } from './rights.ts';
import { statementsOf } from './statements.ts';

/** Among the published files, where `ctx.fetch` can read a result. */
const ATHENA_FOLDER = `${DATA_PREFIX}_athena/`;

/** What the DAGs' ready-made jobs need: the right to run the work that they name, and no other. */
export class JobNeeds extends Construct {
  /** For task code. */
  readonly environment: Record<string, string> = {};

  constructor(scope: Construct, id: string, shared: Shared, role: IRole, secretsPrefix: string) {
    super(scope, id);
    const needs = shared.packages.needs as Partial<Needs>[];
    const statements = statementsOf((allow) => {
      const granter = { allow, stack: Stack.of(this) };
      for (const kind of Object.keys(rights) as (keyof typeof rights)[])
        for (const need of needs) if (need[kind] !== undefined) rights[kind](need[kind] as never, granter);

      if (needs.some(({ athena }) => athena && athena.output === undefined)) {
        const { bucket } = shared.storage;
        allowAthenaOutput(allow, bucket.bucketArn, ATHENA_FOLDER);
        this.environment[ATHENA_OUTPUT_VARIABLE] = bucket.s3UrlForObject(ATHENA_FOLDER);
      }
      const containers = needs.flatMap(({ container }) => container ?? []);
      if (containers.length > 0)
        Object.assign(
          this.environment,
          addContainers(this, shared, { role, allow, secretsPrefix }, containers),
        );
    });
    for (const statement of statements) role.addToPrincipalPolicy(statement);
  }
}
