/** The text of profscope.html. tools/package-npm.js writes the module. */
export const html: string;
