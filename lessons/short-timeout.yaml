id: short-timeout
title: A timeout that is too short fails good payments
question: >
  Antifraude is sluggish but correct: half of its answers take under 150 ms, a tenth over 300 ms and a hundredth
  over 1 s. Twice the median sounds generous. Is a timeout of 300 ms safe?
why: >
  A timeout cannot tell a slow answer from a missing one, so it fails every call in the tail beyond it. Choose it
  from the dependency's 99th percentile on a bad day, never from its median.
cost: When Antifraude really hangs, each payment keeps its slot and its customer waiting for the longer timeout.

settings:
  preset: naive
  screening: { timeout: 300ms, fallback: true }

traffic:
  - { who: shops, rate: 20, from: 1s, until: 21s }
  - { who: hung, at: 23s, count: 5 }

timeline:
  - { at: 0s, set: { faults: { antifraude: { latency: sluggish } } } }
  - { at: 22s, set: { faults: { antifraude: { latency: slow } } } }

show:
  shops.lostShare: Good payments lost
  screening.timeouts: Timeouts in all
  shops.p50Ms: Median payment
  shops.p99Ms: Slowest 1 in 100
  hung.maxMs: Wait when Antifraude hangs

arms:
  - name: short
    role: broken
    label: 300 ms timeout
    expect:
      shops.lostShare: { min: 4%, max: 25% }
      shops.failed: 0
      screening.timeouts: { min: 21 }
      hung.maxMs: { max: 2s }

  - name: above-p99
    role: fixed
    label: 2.5 s timeout
    settings:
      screening: { timeout: 2.5s }
    expect:
      shops.lostShare: { max: 1% }
      hung.approved: 0
      hung.minMs: { min: 2.4s }
      audit.findings: 0

predict: shops.lostShare

cure:
  shops.lostShare: { max: 1% }
  hung.approved: 0
  audit.findings: 0

es:
  title: Un timeout demasiado corto tira pagos buenos
  question: >
    Antifraude va lento, pero acierta: la mitad de sus respuestas tarda menos de 150 ms; una de cada diez, más
    de 300 ms, y una de cada cien, más de 1 s. El doble de la mediana parece de sobra. ¿Es seguro un timeout de
    300 ms?
  why: >
    Un timeout no distingue una respuesta lenta de una que no va a llegar, así que hace fallar todas las
    llamadas que lo superan. Elígelo a partir del percentil 99 de la dependencia en un mal día, nunca de su
    mediana.
  cost: >
    Cuando Antifraude se cuelga de verdad, cada pago ocupa su plaza y hace esperar al cliente durante más
    tiempo.
  labels:
    Good payments lost: Pagos buenos perdidos
    Timeouts in all: Timeouts en total
    Median payment: Duración mediana de un pago
    Slowest 1 in 100: El más lento de cada 100
    Wait when Antifraude hangs: Espera cuando Antifraude se cuelga
    300 ms timeout: Timeout de 300 ms
    2.5 s timeout: Timeout de 2,5 s
