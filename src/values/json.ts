export { dumpJson, type JsonDumpOptions } from './json/write.js';
export { JsonSyntaxError, parseJson } from './json/read.js';
