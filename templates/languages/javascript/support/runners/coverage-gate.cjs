// Keeps c8 and nyc from failing a run for its coverage. A mutant that only makes a line unreachable has not been caught.
exports.attach = () => {
  if (process.argv[2] === "check-coverage") process.exit(0);
  const end = process.argv.findIndex((arg, index) => index > 1 && /^(node|npm|mocha|_mocha|ava|jest|vitest|tape?)$/.test(arg));
  const isGate = (arg, index) => (end < 0 || index < end) && /^--(100|check-coverage(=true)?)$/.test(arg);
  process.argv = process.argv.filter((arg, index) => !isGate(arg, index)).toSpliced(2, 0, "--check-coverage=false");
};
