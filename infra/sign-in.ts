import { Aws, Duration, Fn, RemovalPolicy } from 'aws-cdk-lib';
import * as cognito from 'aws-cdk-lib/aws-cognito';
import { Construct } from 'constructs';
import { groups, PUSHER_GROUP } from '../src/api/roles.ts';
import { acknowledge } from './acknowledge.ts';

/** The people who may use the API without AWS credentials. Only an admin of the account can add one. */
export class SignIn extends Construct {
  readonly userPool: cognito.UserPool;
  readonly client: cognito.UserPoolClient;
  readonly domain: cognito.UserPoolDomain;

  constructor(scope: Construct, id: string, appUrl: string, mfa = true) {
    super(scope, id);
    this.userPool = new cognito.UserPool(this, 'Users', {
      selfSignUpEnabled: false,
      signInAliases: { email: true },
      signInCaseSensitive: false,
      // The audit log names people by their address, so nobody may change theirs to another's.
      standardAttributes: { email: { required: true, mutable: false } },
      accountRecovery: cognito.AccountRecovery.EMAIL_ONLY,
      passwordPolicy: {
        minLength: 12,
        requireDigits: true,
        requireLowercase: true,
        requireUppercase: true,
        requireSymbols: true,
      },
      // Cognito's page helps a person to set up an authenticator only where one is required.
      mfa: mfa ? cognito.Mfa.REQUIRED : cognito.Mfa.OPTIONAL,
      mfaSecondFactor: { otp: true, sms: false },
      removalPolicy: RemovalPolicy.DESTROY,
    });
    acknowledge(
      this.userPool,
      'COG8',
      'Threat protection is billed for every user, in a pool that nobody can join unasked.',
    );
    for (const groupName of [...Object.values(groups), PUSHER_GROUP])
      this.userPool.addGroup(groupName, { groupName });

    // A prefix must be unique in its region, across accounts. A stack's id ends in a UUID.
    const domainPrefix = `millrace-${this.node.addr.slice(-8)}-${Fn.select(2, Fn.split('/', Aws.STACK_ID))}`;
    this.domain = this.userPool.addDomain('Domain', { cognitoDomain: { domainPrefix } });
    this.client = this.userPool.addClient('Client', {
      authFlows: { userSrp: true, adminUserPassword: true },
      oAuth: {
        flows: { authorizationCodeGrant: true },
        scopes: [cognito.OAuthScope.OPENID, cognito.OAuthScope.EMAIL],
        callbackUrls: [`${appUrl}/`],
        logoutUrls: [`${appUrl}/`],
      },
      preventUserExistenceErrors: true,
      refreshTokenValidity: Duration.hours(12),
    });
  }
}
