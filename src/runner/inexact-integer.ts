/** Python writes 64-bit ids and nanosecond times as plain integers, which a JavaScript number would round. */
export function inexactInteger(json: string): string | undefined {
  const numbers = json.replace(/\\./g, '').replace(/"[^"]*"/g, '""');
  return numbers.match(/(?<![\d.])\d{16,}(?![\d.eE])/g)?.find((digits) => String(Number(digits)) !== digits);
}
