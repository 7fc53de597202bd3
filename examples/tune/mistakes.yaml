# Three mistakes that look reasonable. Try: bcps check examples/tune/mistakes.yaml
sizedFor: { rate: 5 }
faults:
  antifraude: { latency: sluggish }
screening:
  timeout: 300ms
  breaker: { minCalls: 2 }
holding:
  timeout: 2s
  retry: { attempts: 3 }
