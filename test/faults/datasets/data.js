/** What each result is made from, and the value that it must have. This shares no code with the engine. */
import { createHash } from 'node:crypto';
import { DATES, DAY } from './plans.js';

const FIRST = Date.parse(DATES[0]);
const dateAt = (time) => new Date(time).toISOString().slice(0, 10);

export const keyOf = ({ dag, task, start }) => `${dag}/${task}/${new Date(start).toISOString().slice(0, 13)}`;

function isInput(one, { dag, start, end, plan: { id, after, past, source } }) {
  if (one.dag === dag)
    return one.start === start ? after.includes(one.task) : past && one.task === id && one.end === start;
  if (one.dag !== source?.dag || one.task !== source.task) return false;
  const last = end - source.back * DAY;
  return one.end <= last && one.end > last - source.days * DAY;
}

/** Every result, each after its `inputs`. Its `sources` lie outside: one of its own, and perhaps a date of `raw`. */
function resultsOf(plans) {
  const results = [];
  for (const { id: dag, tasks, period } of plans)
    for (let start = FIRST; start < FIRST + DATES.length * DAY; start += period)
      for (const plan of tasks) {
        const result = { dag, task: plan.id, plan, start, end: start + period };
        result.key = keyOf(result);
        result.inputs = results.filter((one) => isInput(one, result)).map(({ key }) => key);
        result.sources = plan.raw ? [result.key, dateAt(start)] : [result.key];
        results.push(result);
      }
  return new Map(results.map((result) => [result.key, result]));
}

export function createData(plans) {
  const results = resultsOf(plans);
  const sources = new Map();

  /** The JSON of a result, or of one `item` of a mapped one. */
  function compute(result, values, item) {
    const { inputs, sources: own, plan } = result;
    if (plan.each && item === undefined) return `[${plan.each.map((_, at) => compute(result, values, at))}]`;
    const parts = [item, inputs.map((key) => values.get(key)), own.map((name) => sources.get(name))];
    const hash = createHash('sha1').update(JSON.stringify(parts)).digest().readUInt32BE();
    return String(hash % (plan.coarse ? 2 : 2 ** 32));
  }

  function rebuild() {
    const values = new Map();
    for (const result of results.values()) values.set(result.key, compute(result, values));
    return values;
  }

  /** What must run after a source has changed, if all was fresh `before`. */
  function mustRun(source, before) {
    const after = rebuild();
    const [runs, changed] = [[], new Set()];
    for (const { key, inputs, sources: own, plan } of results.values()) {
      if (!own.includes(source) && !inputs.some((input) => changed.has(input))) continue;
      runs.push(key);
      if (!plan.fingerprints || after.get(key) !== before.get(key)) changed.add(key);
    }
    return runs;
  }

  const restate = (source) => void sources.set(source, (sources.get(source) ?? 0) + 1);
  return { results, compute, rebuild, mustRun, restate };
}
