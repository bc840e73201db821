import assert from 'node:assert/strict';

/** G6: a task has one job at a time, and its record leads to that job until it has ended, is cancelled or is reported. */
export function jobsAreTracked({ records, jobs }) {
  const openOf = (name) => [...jobs.values()].filter((job) => job.open && job.name === name);
  const checkTracked = ({ ref, name, token }) =>
    assert(records.task(ref).job === token, `G6: the job of ${name} is orphaned`);

  function noteAbandoned({ dag, run, task }) {
    const job = jobs.get(records.task({ dag, run, task }).job);
    if (!job) return;
    assert(job.plan.stubborn, `G6: the job of ${job.name} was given up, though it can be cancelled`);
    job.open = false;
  }

  return {
    jobStarted(job) {
      assert(openOf(job.name).length === 1, `G6: ${job.name} has two jobs`);
      checkTracked(job);
    },
    jobChecked: (job) => assert(!job.cancelled, `G6: ${job.name} follows a job that was cancelled`),
    wrote({ kind, before, after }) {
      const job = kind === 'task' && jobs.get(before?.job);
      if (job?.open) checkTracked(job);
      if (kind === 'event' && after.event.type === 'job.abandoned') noteAbandoned(after.event);
    },
    outstanding: () =>
      [...jobs.values()]
        .filter(({ open }) => open)
        .map(({ name }) => `G6: the job of ${name} is neither over nor cancelled`),
  };
}
