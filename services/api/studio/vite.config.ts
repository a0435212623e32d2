import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  html: { cspNonce: "__NONCE__" }, // the api puts in a fresh one for each request
  build: {
    outDir: "../gofer_api/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    license: { fileName: "licenses.md" },
  },
});
