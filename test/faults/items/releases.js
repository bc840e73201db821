import assert from 'node:assert/strict';

/** G9, for items: no try runs a release that was made after its run's latest request. */
export function itemsKeepReleases({ releases }) {
  /** For each run, how many releases there were at that request. */
  const known = new Map();
  return {
    wrote({ kind, after }) {
      if (kind === 'mappedRun' && after.byRequest) known.set(after.id, releases.size);
    },
    tryStarted({ name, request }) {
      const made = [...releases.keys()].indexOf(request.release);
      assert(made >= 0 && made < known.get(request.run), `G9: ${name} runs a release that no request chose`);
    },
  };
}
