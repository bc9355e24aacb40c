#!/usr/bin/env node
// Imported this way, all the code lands in the build's chunks and none in dist/cli.js itself.
const { runCommandLine } = await import('./cli/main.js');

process.exitCode = await runCommandLine(process.argv.slice(2));
