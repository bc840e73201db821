/** The environment variable for a secret: its own name if that will do, and `API_TOKEN` for `api-token`. */
export function variableFor(secret: string): string {
  return /^[A-Za-z_]\w*$/.test(secret) ? secret : secret.replace(/\W/g, '_').toUpperCase();
}
