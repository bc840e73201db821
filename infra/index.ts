export { Millrace } from './millrace.ts';
export type { MillraceProps } from './props.ts';
