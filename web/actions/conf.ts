import { CallError, TypedJson } from '../api/call.ts';

/** Nothing typed is no mistake. */
export function readJson(typed: string): { json?: TypedJson; mistake?: string } {
  if (typed.trim() === '') return {};
  try {
    JSON.parse(typed.trim());
    return { json: new TypedJson(typed.trim()) };
  } catch (error) {
    return { mistake: `This is not JSON. ${(error as Error).message}` };
  }
}

export function readConf(typed: string): { conf?: TypedJson; mistake?: string } {
  const { json, mistake } = readJson(typed);
  if (!json || json.text.startsWith('{')) return { conf: json, mistake };
  return { mistake: 'It must be a JSON object, such as {"region": "eu"}.' };
}

/** Whether the server refused a request for its `conf`, which is the only JSON that a form sends as typed. */
export function isAboutConf(error: Error): boolean {
  return error instanceof CallError && (error.about === 'conf' || error.about === 'body');
}
