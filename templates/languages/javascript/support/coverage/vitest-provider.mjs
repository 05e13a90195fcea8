// A coverage provider for Vitest that reports nothing. It only tells watch.cjs when a worker has finished a test file.
const nothing = () => {};

export default {
  takeCoverage() {
    process[Symbol.for("tenon.flush")]?.();
  },
  getProvider() {
    let options;
    return {
      name: "tenon",
      initialize(vitest) {
        options = { ...vitest.config.coverage, reporter: [], thresholds: undefined };
      },
      resolveOptions: () => options,
      clean: nothing,
      onAfterSuiteRun: nothing,
      generateCoverage: nothing,
      reportCoverage: nothing,
    };
  },
};
