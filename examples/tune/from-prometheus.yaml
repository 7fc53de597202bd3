# metrics.prom is synthetic, in the form that /metrics serves.
rate: 20
slots: 28
budget: 5s
latency: { file: metrics.prom, metric: antifraude_call_duration_seconds }
