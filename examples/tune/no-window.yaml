# Too much traffic for the pool: any bulkhead that leaves room for other work refuses good payments.
rate: 120
slots: 28
budget: 5s
latency: sluggish
sweep: { timeouts: [1s, 2s], attempts: [1, 2] }
