# latencies.csv is synthetic. Its column's name gives the unit.
rate: 20
slots: 28
budget: 5s
latency: { file: latencies.csv, column: duration_ms, where: { status: 200 } }
