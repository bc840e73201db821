import { readFileSync } from 'node:fs';
import { App, Duration, Size, Stack } from 'aws-cdk-lib';
import { SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { ContainerImage } from 'aws-cdk-lib/aws-ecs';
import { afterAll, expect, test } from 'vitest';
import { STOCK_IMAGE } from '../../dist/infra/fargate-program.js';
import { Network } from '../../dist/infra/network.js';
import { ACCOUNT, REGION } from '../aws/bed/account.js';
import { inRepo, openScratch } from '../aws/bed/project.js';
import { synthesize } from '../aws/bed/synthesize.js';
import { resolveTemplate } from '../aws/bed/template.js';

const scratch = openScratch();
afterAll(scratch.remove);

const files = {
  'dags/one.ts':
    "import { dag } from 'millrace';\nexport default dag('one', (d) => { d.shell('only', 'true'); });",
};

test('the default network is public, has no NAT, lets nothing in, and looks nothing up', () => {
  const app = new App({ outdir: scratch.folder() });
  const scope = new Stack(app, 'Named', { env: { account: ACCOUNT, region: REGION } });
  const { subnets } = new Network(scope, 'Network', {});
  const assembly = app.synth();
  const stack = resolveTemplate(assembly.getStackByName('Named').template);
  expect(assembly.manifest.missing).toBeUndefined();
  expect(subnets.hasPublic).toBe(true);
  expect(stack.ofType('AWS::EC2::Route').map(({ properties }) => properties.GatewayId)).toEqual(
    Array(2).fill(stack.one('AWS::EC2::InternetGateway').Ref),
  );
  expect(stack.ofType('AWS::EC2::NatGateway')).toEqual([]);
  expect(stack.one('AWS::EC2::SecurityGroup').properties.SecurityGroupIngress).toBeUndefined();
});

test("props set a worker's size, image, network and tick", () => {
  const { template } = synthesize(scratch, scratch.folder(files), {
    props: (scope) => ({
      vpc: new Vpc(scope, 'Own'),
      vpcSubnets: { subnetType: SubnetType.PRIVATE_WITH_EGRESS },
      workers: {
        cpu: 2048,
        ephemeralStorageSize: Size.gibibytes(50),
        image: ContainerImage.fromAsset(inRepo('containers')),
        scaleEvery: Duration.minutes(5),
      },
    }),
  });
  const stack = resolveTemplate(template);
  const runner = stack.one('AWS::Lambda::Function', /Runner/).properties;
  expect(stack.one('AWS::ECS::TaskDefinition', /Workers/).properties).toMatchObject({
    Cpu: '2048',
    Memory: '8192',
    EphemeralStorage: { SizeInGiB: 50 },
    TaskRoleArn: runner.Role,
    ContainerDefinitions: [{ Image: expect.stringContaining('container-assets'), StopTimeout: 120 }],
  });
  expect(stack.one('AWS::Lambda::Function', /Scaler/).properties.Environment.Variables).toMatchObject({
    MILLRACE_SUBNETS: runner.VpcConfig.SubnetIds.join(),
    MILLRACE_SECURITY_GROUPS: runner.VpcConfig.SecurityGroupIds.join(),
    MILLRACE_PUBLIC_IP: 'DISABLED',
  });
  expect(stack.one('AWS::Events::Rule', /Scaler/).properties.ScheduleExpression).toBe('rate(5 minutes)');
});

test('a task that needs a worker fails the synth when workers.max is 0', () => {
  const project = scratch.folder({
    ...files,
    'millrace.config.ts': 'export default { workers: { max: 0 } };',
  });
  expect(() => synthesize(scratch, project)).toThrow(/workers\.max is 0.*one\/only/);
});

test('the Dockerfile extends the stock image', () => {
  expect(readFileSync(inRepo('containers/Dockerfile'), 'utf8')).toContain(`\nFROM ${STOCK_IMAGE}\n`);
});
