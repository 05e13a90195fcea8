import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The content security policy takes fonts from files only.
    assetsInlineLimit: 0,
    // One small style sheet, so that a screen which loads later never shows unstyled.
    cssCodeSplit: false,
    reportCompressedSize: false,
    // Libraries mark their modules "use client" for servers that render React, and there is none here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    target: ["safari16.4", "chrome111", "firefox114"],
  },
});
