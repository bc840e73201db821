import assert from 'node:assert/strict';

/** G6: a task has one job at a time, and its record leads to that job until it has ended or is cancelled. */
export function jobsAreTracked(world) {
  const open = () => [...world.jobs.values()].filter((job) => job.open);
  const nameOf = ({ dag, run, task }) => `${dag}/${run}/${task}`;
  const checkTracked = (job) =>
    assert.equal(
      world.records.task(job.dag, job.run, job.task).job,
      job.token,
      `G6: the job of ${nameOf(job)} is orphaned`,
    );

  return {
    jobStarted(job) {
      assert.equal(
        open().filter((one) => nameOf(one) === nameOf(job)).length,
        1,
        `G6: ${nameOf(job)} has two jobs`,
      );
      checkTracked(job);
    },
    jobChecked: (job) => assert(!job.cancelled, `G6: ${nameOf(job)} follows a job that was cancelled`),
    wrote({ kind }) {
      if (kind === 'task') open().forEach(checkTracked);
    },
    outstanding: () => open().map((job) => `G6: the job of ${nameOf(job)} is neither over nor cancelled`),
  };
}
