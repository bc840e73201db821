import { authorized } from '../sign-in/session.ts';
import { signalOf } from '../ui/signal.ts';
import { type Name, routes } from './routes.ts';
import type { ErrorBody, Input, Output } from './types.ts';

/** A request that takes longer is owned up to, and one that outlasts API Gateway's own limit is given up. */
const OVERDUE_MS = 5_000;
const TIMEOUT_MS = 35_000;

/** How many requests have waited long for their answer. */
export const overdue = signalOf(0);

type Refusal = Partial<ErrorBody['error']>;

export class CallError extends Error {
  /** 0 if there was no reply. */
  readonly status: number;
  /** The input that is at fault, if the server named one. */
  readonly about: Refusal['about'];
  /** The fields of a conf that was refused. */
  readonly fields: NonNullable<Refusal['fields']>;

  constructor(status: number, message: string, { about, fields = [] }: Refusal = {}) {
    super(message);
    this.status = status;
    this.about = about;
    this.fields = fields;
  }
}

/** Well-formed JSON that a person typed. It is sent as it stands, as parsing it here could round its numbers. */
export class TypedJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

function bodyOf(fields: [name: string, value: unknown][]): string {
  const members = fields.map(
    ([name, value]) => `"${name}":${value instanceof TypedJson ? value.text : JSON.stringify(value)}`,
  );
  return `{${members.join(',')}}`;
}

/** It may go well the next time. */
export function isPassing(error: unknown): boolean {
  return error instanceof CallError && (error.status === 0 || error.status === 429 || error.status >= 500);
}

export async function call<N extends Name>(
  name: N,
  input: Input<N>,
  signal?: AbortSignal,
): Promise<Output<N>> {
  let counted = 0;
  const timer = setTimeout(() => overdue.set(overdue.get() + ++counted), OVERDUE_MS);
  try {
    return await send(
      name,
      input,
      AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    );
  } finally {
    clearTimeout(timer);
    overdue.set(overdue.get() - counted);
  }
}

async function send<N extends Name>(name: N, input: Input<N>, signal: AbortSignal): Promise<Output<N>> {
  const [method, template = ''] = routes[name].split(' ');
  const given = new Map<string, unknown>(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = template.replace(/\{(\w+)\}/g, (_, field: string) =>
    encodeURIComponent(String(given.get(field))),
  );
  const fields = [...given].filter(([field]) => !template.includes(`{${field}}`));
  const query = fields.map(([field, value]) => `${field}=${encodeURIComponent(String(value))}`).join('&');
  const response = await authorized((headers) =>
    fetch(`/api${path}${method === 'GET' && query ? `?${query}` : ''}`, {
      method,
      headers: { ...headers, 'content-type': 'application/json' },
      body: method === 'POST' ? bodyOf(fields) : undefined,
      signal,
    }),
  ).catch(() => {
    const doubt = method === 'POST' ? ' It may have had the request all the same.' : '';
    throw new CallError(0, `Millrace did not answer.${doubt}`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (response.ok && body) return body as Output<N>;
  const refusal = (body as Partial<ErrorBody> | undefined)?.error;
  throw new CallError(
    response.status,
    refusal?.message ?? `The server answered with status ${response.status}.`,
    refusal,
  );
}

export type PagedName = { [N in Name]: Output<N> extends { items: unknown[] } ? N : never }[Name];

/** Every page, joined into one. */
export async function callAll<N extends PagedName>(
  name: N,
  input: Input<N>,
  signal?: AbortSignal,
): Promise<Output<N>> {
  const items: unknown[] = [];
  for (let cursor: string | undefined; ;) {
    const page = await call(name, { ...input, cursor }, signal);
    items.push(...page.items);
    cursor = page.next;
    if (cursor === undefined) return { ...page, items };
  }
}
