id: transient-errors
title: Retry what will pass, and nothing else
question: >
  One call in five to Antifraude fails with a 503. Later it answers 429 and asks for a second's peace, and later
  still 400. Which of these are worth another try, and when?
why: >
  Three attempts all fail only 0.2³ of the time, or 0.8%. A 429 is repeated too, but no sooner than its Retry-After.
  A 400 says that the request itself is wrong, so repeating it would add load and change nothing.
cost: Antifraude gets about a quarter more calls just when it is unwell, and the unlucky payments take longer.

settings:
  preset: naive
  screening: { timeout: 1s, fallback: true }

traffic:
  - { who: shops, rate: 25, from: 1s, until: 17s }
  - { who: throttled, at: 20s, count: 5 }
  - { who: refused, at: 24s, count: 5 }

timeline:
  - { at: 0s, set: { faults: { antifraude: { errorRate: 20% } } } }
  - { at: 19s, set: { faults: { antifraude: { errorRate: 0, failNext: 5, status: 429, retryAfter: 1s } } } }
  - { at: 23s, set: { faults: { antifraude: { errorRate: 100%, status: 400, retryAfter: 0 } } } }

show:
  shops.lostShare: Payments lost to 503s
  throttled.approved: Approved after a 429, of 5
  throttled.minMs: Quickest answer after a 429
  refused.faultHits: Calls for 5 payments that got a 400
  shops.antifraudeLoad: Calls to Antifraude per payment
  shops.p99Ms: Slowest 1 in 100

arms:
  - name: no-retry
    role: broken
    label: No retry
    expect:
      shops.lostShare: { min: 11%, max: 30% }
      shops.failed: 0
      screening.retries: 0
      throttled.approved: 0

  - name: retry
    role: fixed
    label: 3 attempts
    settings:
      screening: { retry: { attempts: 3, delay: 50ms, budget: { ratio: 0.5 } } }
    expect:
      # 0.8% on average. The bound leaves room for the unluckiest seed.
      shops.lostShare: { max: 3.5% }
      shops.antifraudeLoad: { min: 1.1, max: 1.4 }
      throttled.approved: 5
      throttled.minMs: { min: 1s }
      refused.faultHits: 5
      refused.approved: 0
      audit.findings: 0

predict: shops.lostShare

cure:
  shops.lostShare: { max: 3.5% }
  throttled.approved: 5
  refused.approved: 0
  audit.findings: 0

es:
  title: Reintenta lo pasajero, y nada más
  question: >
    Una de cada cinco llamadas a Antifraude falla con un 503. Más tarde responde 429 y pide un segundo de
    respiro, y después responde 400. ¿Cuáles merecen otro intento, y cuándo?
  why: >
    Los tres intentos solo fallan a la vez con probabilidad 0,2³, un 0,8 %. Un 429 también se repite, pero nunca
    antes de su Retry-After. Un 400 dice que la propia petición está mal, así que repetirla añadiría carga sin
    cambiar nada.
  cost: >
    Antifraude recibe en torno a un 25 % más de llamadas justo cuando peor está, y los pagos con mala suerte
    tardan más.
  labels:
    Payments lost to 503s: Pagos perdidos por errores 503
    Approved after a 429, of 5: Aprobados tras un 429, de 5
    Quickest answer after a 429: Respuesta más rápida tras un 429
    Calls for 5 payments that got a 400: Llamadas por 5 pagos que recibieron un 400
    Calls to Antifraude per payment: Llamadas a Antifraude por pago
    Slowest 1 in 100: El más lento de cada 100
    No retry: Sin reintentos
    3 attempts: 3 intentos
