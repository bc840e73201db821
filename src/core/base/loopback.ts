/** Whether a host, with no port, is this machine. Only there may a secret travel in the clear. */
export function isLoopback(host: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(host);
}
