/** The scenario begins with 1, and makes a second release by this edit. */
export const EDITION = 2;
