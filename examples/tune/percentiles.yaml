# A busy service with a quick dependency, as a dashboard describes it.
rate: 400
slots: 64
budget: 800ms
latency: { p50: 25ms, p95: 70ms, p99: 120ms }
errorRate: 2%
