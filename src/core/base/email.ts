export function isEmailAddress(text: string): boolean {
  return /^[^\s@,;<>]+@[^\s@,;<>]+$/.test(text);
}

export interface Mailbox {
  name: string;
  address: string;
}

/** Reads `a@example.com` or `Name <a@example.com>`. */
export function readMailbox(typed: string): Mailbox | undefined {
  const [, name = '', address = typed.trim()] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(typed.trim()) ?? [];
  return isEmailAddress(address) ? { name: name.trimEnd().replace(/^"|"$/g, ''), address } : undefined;
}

/** The addresses in a list, or in text where commas or semicolons part them. Undefined unless each is one. */
export function readAddresses(typed: string | readonly string[]): string[] | undefined {
  const addresses = [typed]
    .flat()
    .flatMap((text) => text.match(/(?:"[^"]*"|[^,;])+/g) ?? [])
    .filter((part) => part.trim())
    .map((part) => readMailbox(part)?.address);
  return addresses.length > 0 && addresses.every((one) => one !== undefined)
    ? [...new Set(addresses)]
    : undefined;
}
