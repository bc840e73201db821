/**
 * The one endpoint of every SDK client. It knows the caller by its access key, applies IAM, records the
 * call, injects faults, and hands the rest to a service.
 *
 * A service has `read(request)`, which gives a call's `operation`, `input` and IAM `needs`;
 * `answer(call, request)`, which replies and sets the call's billed `units`; and `refuse(why)`.
 */
import { serve } from './http.js';

export async function openFrontDoor({ services, allows, onError }) {
  const calls = [];
  const interceptors = new Set();

  async function faultFor(call) {
    for (const interceptor of interceptors) {
      const fault = await interceptor(call);
      if (fault) return fault;
    }
  }

  async function replyTo(call, service, request) {
    const verdicts = await Promise.all(call.needs.map((need) => allows(call.role, need)));
    call.allowed = verdicts.every(Boolean);
    if (!call.allowed) return service.refuse('denied');
    call.fault = await faultFor(call);
    return call.fault === 'throttle' ? service.refuse('throttled') : service.answer(call, request);
  }

  const server = await serve(async (request) => {
    // A presigned request has in its query what any other has in a header.
    const signature = request.headers.authorization ?? decodeURIComponent(request.url.split('?')[1]);
    const [, role, name] = /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)\//.exec(signature) ?? [];
    const service = services[name];
    if (!service) throw new Error(`The bed does not serve ${name ?? 'unsigned requests'}.`);
    const call = { role, service: name, units: {}, body: request.body, ...service.read(request) };
    const reply = await replyTo(call, service, request);
    calls.push(Object.assign(call, { status: reply.status }));
    return call.fault === 'lose-reply' ? undefined : reply;
  }, onError);

  return {
    ...server,
    calls,
    /**
     * Shows each allowed call to `interceptor` first. It may hold the call up, and may name a fault:
     * `throttle`, `lose-reply`, `partial` (batches), or `lose-messages` and `repeat-messages` (SQS).
     * Returns the function that ends this.
     */
    intercept(interceptor) {
      interceptors.add(interceptor);
      return () => interceptors.delete(interceptor);
    },
  };
}
