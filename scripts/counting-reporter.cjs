// Mocha's usual output, and its counts in the file that the reporter option `counts` names.
const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(options.reporterOption.counts, JSON.stringify(runner.stats)));
  }
};
