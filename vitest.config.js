import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait on servers and timers, so more workers than cores pays off.
    maxWorkers: 4,
    // Loading the service anew for each file would take a third of the time.
    isolate: false,
    // Tests compare printed text, whatever the caller's shell says about colours.
    env: { FORCE_COLOR: '0' },
  },
})
