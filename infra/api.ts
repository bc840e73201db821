import { Duration, Tokenization } from 'aws-cdk-lib';
import { AccessLogFormat } from 'aws-cdk-lib/aws-apigateway';
import { HttpApi, HttpMethod, HttpStage, LogGroupLogDestination } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpIamAuthorizer, HttpUserPoolAuthorizer } from 'aws-cdk-lib/aws-apigatewayv2-authorizers';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { API_ROOT, IAM_ROOT, PUSH_ROOT } from '../src/api/roles.ts';
import { ASSETS_ROOT, pagePaths } from '../src/api/site-paths.ts';
import { variables } from '../src/aws/layout.ts';
import { acknowledge } from './acknowledge.ts';
import { engineFunction, logGroup, type Shared } from './engine-function.ts';
import { SignIn } from './sign-in.ts';

const ACCESS_LOG = {
  at: '$context.requestTime',
  id: '$context.requestId',
  ip: '$context.identity.sourceIp',
  method: '$context.httpMethod',
  path: '$context.path',
  status: '$context.status',
};

/** The HTTP API and the console. A route has one kind of authorizer, so the same app is served under several roots. */
export class Api extends Construct {
  readonly httpApi: HttpApi;
  readonly signIn: SignIn;
  readonly function: lambda.Function;

  constructor(scope: Construct, id: string, shared: Shared, backfillConcurrency: number) {
    super(scope, id);
    this.httpApi = new HttpApi(this, 'Http', {
      apiName: `millrace-${this.node.addr.slice(-8)}`,
      createDefaultStage: false,
    });
    new HttpStage(this, 'Stage', {
      httpApi: this.httpApi,
      autoDeploy: true,
      // So that requests cannot use up the Lambda concurrency that tasks need.
      throttle: { rateLimit: 50, burstLimit: 100 },
      accessLogSettings: {
        destination: new LogGroupLogDestination(logGroup(this, 'AccessLogs', shared.props)),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });
    this.signIn = new SignIn(this, 'SignIn', this.httpApi.apiEndpoint, shared.props.mfa);

    const timeout = Duration.seconds(29);
    const handler = engineFunction(this, shared, {
      program: 'api',
      sendsTo: ['nudgeQueue'],
      timeout,
      memorySize: 1024,
      environment: {
        [variables.signInOrigin]: this.signIn.domain.baseUrl(),
        [variables.signInClient]: this.signIn.client.userPoolClientId,
        [variables.backfillConcurrency]: Tokenization.stringifyNumber(backfillConcurrency),
      },
    });
    this.function = handler;
    const common = {
      methods: [HttpMethod.GET, HttpMethod.POST],
      integration: new HttpLambdaIntegration('App', handler),
    };
    const people = new HttpUserPoolAuthorizer('People', this.signIn.userPool, {
      userPoolClients: [this.signIn.client],
    });
    this.httpApi.addRoutes({ ...common, path: `${API_ROOT}/{proxy+}`, authorizer: people });
    const authorizer = new HttpIamAuthorizer();
    this.httpApi.addRoutes({ ...common, path: `${IAM_ROOT}${API_ROOT}/{proxy+}`, authorizer });
    this.httpApi.addRoutes({
      ...common,
      methods: [HttpMethod.POST],
      path: `${PUSH_ROOT}${API_ROOT}/{proxy+}`,
      authorizer,
    });
    for (const path of [...pagePaths, `${ASSETS_ROOT}/{proxy+}`]) {
      for (const route of this.httpApi.addRoutes({ ...common, methods: [HttpMethod.GET], path }))
        acknowledge(route, 'APIG4', "The console's files hold no data, and a browser needs them to sign in.");
    }
  }

  /** Every read is a GET and every change a POST, so a method is a role. */
  grant(grantee: IGrantable, methods: readonly ('GET' | 'POST')[]): Grant {
    const resourceArns = methods.map((method) =>
      this.httpApi.arnForExecuteApi(method, `${IAM_ROOT}${API_ROOT}/*`, '$default'),
    );
    return Grant.addToPrincipal({ grantee, actions: ['execute-api:Invoke'], resourceArns });
  }

  grantPush(grantee: IGrantable, project: string): Grant {
    const resourceArns = [
      this.httpApi.arnForExecuteApi('GET', `${IAM_ROOT}${API_ROOT}/*`, '$default'),
      this.httpApi.arnForExecuteApi('POST', `${PUSH_ROOT}${API_ROOT}/projects/${project}/*`, '$default'),
    ];
    return Grant.addToPrincipal({ grantee, actions: ['execute-api:Invoke'], resourceArns });
  }
}
