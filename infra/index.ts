export { Millrace } from './millrace.ts';
export type { MillraceProps } from './props.ts';
export type { TouchOnProps } from './touch-rule.ts';
