import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { chunk } from 'es-toolkit';

/**
 * The CDK spreads statements over a role's policies, but never splits one. It reckons 150 characters for an ARN, so
 * this many fill a managed policy.
 */
const RESOURCES_PER_STATEMENT = 35;

export type Allow = (actions: string[], resources: string[], conditions?: Record<string, unknown>) => void;

/** What `grant` allows, with each set of actions stated once, as a role's policies have little room. */
export function statementsOf(grant: (allow: Allow) => void): PolicyStatement[] {
  const kinds = new Map<
    string,
    { actions: string[]; conditions?: Record<string, unknown>; all: Set<string> }
  >();
  grant((actions, resources, conditions) => {
    const key = JSON.stringify([actions, conditions]);
    kinds.set(key, { actions, conditions, all: new Set([...(kinds.get(key)?.all ?? []), ...resources]) });
  });
  return [...kinds.values()].flatMap(({ actions, conditions, all }) =>
    chunk([...all], RESOURCES_PER_STATEMENT).map(
      (resources) => new PolicyStatement({ actions, resources, conditions }),
    ),
  );
}
