/** Reads a typed `conf`. Nothing typed is no mistake. */
export function readConf(typed: string): { conf?: object; mistake?: string } {
  if (typed.trim() === '') return {};
  try {
    const conf: unknown = JSON.parse(typed);
    if (typeof conf === 'object' && conf !== null && !Array.isArray(conf)) return { conf };
    return { mistake: 'It must be a JSON object, such as {"region": "eu"}.' };
  } catch (error) {
    return { mistake: `This is not JSON. ${(error as Error).message}` };
  }
}
