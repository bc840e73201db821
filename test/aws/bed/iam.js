import { runSimulation } from '@cloud-copilot/iam-simulate';
import { ACCOUNT, OWNER } from './account.js';

/** Judges requests by the policies that a resolved template gives its roles. */
export function iamOf(stack) {
  const verdicts = new Map();

  function policiesOf(role) {
    // The CDK moves what does not fit a role's inline policy into managed ones.
    const attached = ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
      .flatMap((type) => stack.ofType(type))
      .filter(({ properties }) => properties.Roles?.includes(role));
    return [
      ...attached.map(({ properties }) => properties),
      ...(stack.named(role)?.properties.Policies ?? []),
    ].map(({ PolicyName = 'managed', PolicyDocument }) => ({ name: PolicyName, policy: PolicyDocument }));
  }

  async function simulate(role, { action, resource, context = {} }) {
    const request = {
      principal: `arn:aws:iam::${ACCOUNT}:role/${role}`,
      action,
      resource: { resource, accountId: ACCOUNT },
      contextVariables: context,
    };
    const policies = {
      identityPolicies: policiesOf(role),
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    };
    const resourcePolicy = stack.named(resource)?.properties.KeyPolicy;
    const result = await runSimulation({ request, ...policies, resourcePolicy }, {});
    if (result.resultType === 'error')
      throw new Error(`Cannot judge ${action}: ${JSON.stringify(result.errors)}`);
    return result.overallResult === 'Allowed';
  }

  return {
    async allows(role, need) {
      if (role === OWNER) return true;
      const key = JSON.stringify([role, need]);
      if (!verdicts.has(key)) verdicts.set(key, simulate(role, need));
      return verdicts.get(key);
    },
    /** Whether a function's own policy lets a service call it. */
    mayInvoke(service, functionArn, sourceArn) {
      return stack
        .ofType('AWS::Lambda::Permission')
        .some(({ properties: { Principal, FunctionName, SourceArn } }) => {
          const pattern = SourceArn.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
          return (
            Principal === service &&
            FunctionName === functionArn &&
            new RegExp(`^${pattern}$`).test(sourceArn)
          );
        });
    },
  };
}
