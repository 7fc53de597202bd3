id: thundering-herd
title: Callers who fail together come back together
question: >
  A hundred ticket machines charge at the same instant, while Antifraude is down. Each payment backs off
  exponentially: 4 s, and then 8 s. What does Antifraude meet when it comes back?
why: >
  Backoff delays a crowd without thinning it: all wait the same time, so all return at once. Full jitter draws each
  wait at random between zero and the backoff, which turns the waves into a trickle.
cost: The waits are half as long on average, so more attempts are spent while the outage lasts.

settings:
  preset: naive
  # Nobody stands at these machines, and Tarjetas has room for them all.
  terminal: { timeout: 20s }
  tarjetas: { slots: 200 }
  screening:
    retry: { attempts: 12, strategy: exponential, jitter: none, delay: 4s, maxDelay: 8s, budget: false }

traffic:
  - { who: before, rate: 20, until: 1s }
  - { who: herd, at: 3s, count: 100, terminals: 100 }
  - { who: during, rate: 1, from: 5s, until: 12s }
  - { who: after, rate: 1, from: 12s, until: 20s }

timeline:
  - { at: 2s, set: { faults: { antifraude: { errorRate: 100% } } } }
  - { at: 11s, set: { faults: { antifraude: { errorRate: 0 } } } }

show:
  during.antifraudePeak: Most calls in half a second, while down
  after.antifraudePeak: Most calls in half a second, once back
  herd.approved: Approved in the end, of 100
  herd.p50Ms: Median wait
  herd.faultHits: Attempts spent on the outage

arms:
  - name: no-jitter
    role: broken
    label: Plain backoff
    expect:
      during.antifraudePeak: { min: 50 }
      after.antifraudePeak: { min: 50 }
      herd.faultHits: 200
      herd.approved: 100

  - name: full-jitter
    role: fixed
    label: Full jitter
    settings:
      screening: { retry: { jitter: full } }
    expect:
      during.antifraudePeak: { max: 44 }
      after.antifraudePeak: { max: 30 }
      herd.faultHits: { min: 230 }
      herd.approved: 100
      audit.findings: 0

predict: after.antifraudePeak

cure:
  during.antifraudePeak: { max: 44 }
  after.antifraudePeak: { max: 30 }
  herd.approved: 100
  audit.findings: 0

es:
  title: Los que fallan juntos vuelven juntos
  question: >
    Cien máquinas de billetes cobran en el mismo instante, con Antifraude caído. Cada pago reintenta con espera
    exponencial: 4 s y luego 8 s. ¿Con qué se encuentra Antifraude al volver?
  why: >
    La espera retrasa a la multitud, pero no la dispersa: todos esperan lo mismo y todos vuelven a la vez. El
    jitter completo sortea cada espera entre cero y su valor nominal, y convierte las oleadas en un goteo.
  cost: >
    Las esperas duran la mitad de media, así que se gastan más intentos mientras dura la caída.
  labels:
    Most calls in half a second, while down: Pico de llamadas en medio segundo, durante la caída
    Most calls in half a second, once back: Pico de llamadas en medio segundo, al volver
    Approved in the end, of 100: Aprobados al final, de 100
    Median wait: Espera mediana
    Attempts spent on the outage: Intentos gastados durante la caída
    Plain backoff: Espera sin jitter
    Full jitter: Jitter completo
