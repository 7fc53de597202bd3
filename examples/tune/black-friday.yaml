# The numbers from which the safe preset's screening policy is derived.
rate: 5 # payments a second
slots: 28 # Tarjetas's pool
budget: 5s # how long a terminal waits
latency: sluggish # Antifraude on a bad day: p50 150 ms, p90 300 ms, p99 1 s
sweep:
  queue: 20 # as in the preset
