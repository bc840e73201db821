import { Fn } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { Construct } from 'constructs';
import { acknowledge } from './acknowledge.ts';
import type { MillraceProps } from './props.ts';

const ZONES = 2;

/** Where Fargate tasks run: the user's VPC, or else one of ours that costs nothing while it is empty. */
export class Network extends Construct {
  readonly vpc: ec2.IVpc;
  readonly subnets: ec2.SelectedSubnets;
  readonly securityGroups: ec2.ISecurityGroup[];

  constructor(scope: Construct, id: string, { vpc, vpcSubnets, securityGroups }: MillraceProps) {
    super(scope, id);
    if (!vpc && (vpcSubnets ?? securityGroups))
      throw new Error('vpcSubnets and securityGroups belong to a VPC. Give that in the prop "vpc".');
    this.vpc = vpc ?? this.publicVpc();
    this.subnets = this.vpc.selectSubnets(vpcSubnets);
    this.securityGroups = securityGroups?.slice() ?? [
      new ec2.SecurityGroup(this, 'Tasks', { vpc: this.vpc }),
    ];
  }

  /** Built from its parts, as `Vpc` looks up the zones of any stack that names its account. */
  private publicVpc(): ec2.IVpc {
    const vpc = new ec2.CfnVPC(this, 'Vpc', { cidrBlock: '10.0.0.0/16', enableDnsHostnames: true });
    acknowledge(vpc, 'VPC7', 'Nothing is let in, and flow logs are billed by volume.');
    const vpcId = vpc.ref;
    const gateway = new ec2.CfnInternetGateway(this, 'Gateway');
    const attachment = new ec2.CfnVPCGatewayAttachment(this, 'Attachment', {
      vpcId,
      internetGatewayId: gateway.ref,
    });
    const subnets = Array.from({ length: ZONES }, (_, at) => {
      const subnet = new ec2.PublicSubnet(this, `Public${at + 1}`, {
        vpcId,
        availabilityZone: Fn.select(at, Fn.getAzs()),
        cidrBlock: `10.0.${at * 64}.0/18`,
      });
      subnet.addDefaultInternetRoute(gateway.ref, attachment);
      return subnet;
    });
    return ec2.Vpc.fromVpcAttributes(this, 'Own', {
      vpcId,
      availabilityZones: subnets.map(({ availabilityZone }) => availabilityZone),
      publicSubnetIds: subnets.map(({ subnetId }) => subnetId),
      publicSubnetRouteTableIds: subnets.map(({ routeTable }) => routeTable.routeTableId),
    });
  }
}
