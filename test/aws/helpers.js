import { GetObjectCommand } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { wholeRun } from '../../dist/src/engine/queries/run-view.js';

export const viewRun = (bed, dag, which) => wholeRun((cursor) => bed.api.getRun({ dag, ...which, cursor }));

export const mapTasks = ({ tasks }, pick) =>
  Object.fromEntries(Object.entries(tasks).map(([id, task]) => [id, pick(task)]));

/** Lets minutes pass until a run has ended. */
export function ended(bed, dag, id) {
  return bed.minutesUntil(async () => {
    const run = await viewRun(bed, dag, { id });
    return run.endedAt && run;
  });
}

export async function runToEnd(bed, dag, conf) {
  return ended(bed, dag, (await bed.api.trigger({ dag, conf })).run);
}

export async function published(bed, target) {
  const Bucket = bed.stack.one('AWS::S3::Bucket').Ref;
  const { Body } = await bed.sdk().s3.send(new GetObjectCommand({ Bucket, Key: `data/${target}` }));
  return Buffer.from(await Body.transformToByteArray());
}

/** The front door applies IAM, but a function might swallow a refusal, so the record is checked too. */
export function expectAllAllowed(bed) {
  expect(bed.calls.filter(({ role }) => role.includes('Role')).length).toBeGreaterThan(0);
  expect(bed.calls.filter(({ allowed }) => !allowed).map(({ role, needs }) => ({ role, needs }))).toEqual([]);
}

export function expectNoErrors(bed) {
  expect(bed.lambda.invocations.filter(({ error, refused }) => error ?? refused)).toEqual([]);
  expect(bed.lambda.logs.filter(({ line }) => !line.startsWith('{"_aws"'))).toEqual([]);
}
