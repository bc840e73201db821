import { createHash } from 'node:crypto';
import type { EventType, MillraceEvent } from '../../core/graph/events.ts';
import type { Callback } from '../../dag/callbacks.ts';
import { httpUrl } from '../http-url.ts';
import { postJson } from './post-json.ts';

export interface OpenLineageOptions {
  /** Where events are posted. An address with no path gets `/api/v1/lineage`. */
  url: string;
  /** Of the jobs, and of each dataset whose name is no URL. The default is `'millrace'`. */
  namespace?: string;
  /** The name of a secret to send as a bearer token. */
  tokenSecret?: string;
}

const SPEC = 'https://openlineage.io/spec';
const PRODUCER = 'pkg:npm/millrace';

const ENDINGS: Partial<Record<EventType, string>> = {
  'task.succeeded': 'COMPLETE',
  'task.retrying': 'FAIL',
  'task.failed': 'FAIL',
};

/** A callback that reports a try that has ended as a run of OpenLineage, with the datasets that its task reads and writes. */
export function openLineage({ url, namespace = 'millrace', tokenSecret }: OpenLineageOptions): Callback {
  return async (event, tools) => {
    const ending = ENDINGS[event.type];
    if (!ending) return;
    const target = httpUrl(url, "openLineage's url");
    if (target.pathname === '/') target.pathname = '/api/v1/lineage';
    const headers: Record<string, string> = {};
    if (tokenSecret !== undefined)
      headers.authorization = `Bearer ${(await tools.secret(tokenSecret)).trim()}`;
    const start = runEventOf(event, namespace, 'START', event.startedAt ?? event.at);
    for (const one of [start, runEventOf(event, namespace, ending, event.at)])
      await postJson(target, one, tools.signal, headers);
  };
}

function runEventOf(event: MillraceEvent, namespace: string, eventType: string, eventTime: string): object {
  const { id, dag, task, interval, reason, datasets } = event;
  const nominalTime = interval && { nominalStartTime: interval.start, nominalEndTime: interval.end };
  const error = { message: reason ?? 'It failed.', programmingLanguage: 'unknown' };
  const facets = {
    nominalTime: nominalTime ? facetOf('NominalTimeRunFacet', nominalTime) : undefined,
    errorMessage: eventType === 'FAIL' ? facetOf('ErrorMessageRunFacet', error) : undefined,
  };
  return {
    eventType,
    eventTime,
    producer: PRODUCER,
    schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
    run: { runId: uuidOf(id), facets },
    job: { namespace, name: [dag, task].join('.') },
    inputs: datasets?.reads.map((name) => datasetOf(name, namespace)) ?? [],
    outputs: datasets?.writes.map((name) => datasetOf(name, namespace)) ?? [],
  };
}

function facetOf(name: string, fields: object): object {
  return { _producer: PRODUCER, _schemaURL: `${SPEC}/facets/1-0-0/${name}.json#/$defs/${name}`, ...fields };
}

/** The standard splits a URL after its host, so that other tools' reports of the same data meet these. */
function datasetOf(whole: string, own: string): { namespace: string; name: string } {
  const [, namespace = own, name = whole] = /^([a-z][\w+.-]*:\/\/[^/]+)\/(.+)$/i.exec(whole) ?? [];
  return { namespace, name };
}

/** A UUID of version 8, which may be any hash. A delivery that is repeated so reports the same run. */
function uuidOf(id: string): string {
  const hex = createHash('sha256').update(id).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
