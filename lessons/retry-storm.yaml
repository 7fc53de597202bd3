id: retry-storm
title: Retries keep an outage going after its cause has gone
question: >
  Antifraude can answer 12 calls a second, and gets 5. For three seconds it is slow, and then it is as fast as ever.
  Tarjetas retries whatever times out. When do payments work again?
why: >
  Never. Retries raise the load above Antifraude's capacity, so its queue grows, so every call times out and is
  retried: it works flat out on calls that nobody is waiting for. Two retrying layers multiply. Retry at one layer,
  within a budget, and pass the deadline on so that expired calls are dropped from the queue.
cost: Once the budget is spent, a payment fails at its first error, even if one more try would have worked.

settings:
  preset: naive
  screening:
    timeout: 400ms
    retry: { attempts: 4, strategy: regular, delay: 50ms, budget: false }

traffic:
  # A cold start could set off the storm by itself, so Antifraude gets its limit only after these.
  - { who: warm-up, rate: 5, until: 1s }
  - { who: before, rate: 5, from: 2s, until: 5s }
  - { who: during, rate: 5, from: 5s, until: 14s }
  - { who: after, rate: 5, from: 14s, until: 22s }

timeline:
  - { at: 2s, set: { faults: { antifraude: { capacity: { workers: 1, queue: 10000 } } } } }
  - { at: 5s, set: { faults: { antifraude: { latency: 1s } } } }
  - { at: 8s, set: { faults: { antifraude: { latency: normal } } } }

show:
  before.approvedShare: Approved before the slow spell
  after.approvedShare: Approved from 6 s after it
  after.antifraudeLoad: Calls to Antifraude per payment by then
  antifraude.calls: Calls to Antifraude in all
  screening.budgetRefusals: Retries that the budget refused

arms:
  - name: three-retries
    role: broken
    label: 3 retries
    expect:
      before.approved: { min: 10 }
      after.approved: 0
      after.antifraudeLoad: { min: 3.6, max: 4.4 }
      screening.timeouts: { min: 250 }

  - name: two-layers
    role: broken
    label: 3 attempts, 2 layers
    settings:
      screening: { retry: { attempts: 3 } }
      forwarding: { retry: { attempts: 3, strategy: regular, delay: 50ms, budget: false, again: true } }
    expect:
      after.approved: 0
      after.antifraudeLoad: { min: 8, max: 10 }
      forwarding.retries: { min: 130 }

  - name: budget-and-deadline
    role: fixed
    label: Budget and deadline
    settings:
      deadline: true
      screening: { retry: { budget: { ratio: 0.2, perSecond: 1 } } }
    expect:
      after.approvedShare: { min: 95% }
      after.antifraudeLoad: { max: 1.2 }
      screening.budgetRefusals: { min: 1 }
      audit.findings: 0

predict: after.approvedShare

cure:
  after.approvedShare: { min: 95% }
  after.antifraudeLoad: { max: 2 }
  audit.findings: 0

es:
  title: Los reintentos mantienen la caída cuando su causa ya ha pasado
  question: >
    Antifraude puede atender 12 llamadas por segundo y recibe 5. Durante tres segundos va lento, y luego vuelve
    a ser tan rápido como siempre. Tarjetas reintenta todo lo que agota su timeout. ¿Cuándo vuelven a funcionar
    los pagos?
  why: >
    Nunca. Los reintentos llevan la carga por encima de la capacidad de Antifraude, su cola crece y todas las
    llamadas agotan el timeout y se reintentan: trabaja a destajo en llamadas que ya nadie espera. Si reintentan
    dos capas, la carga se multiplica. Reintenta en una sola capa, con un cupo de reintentos, y propaga el plazo
    para que las llamadas vencidas salgan de la cola.
  cost: >
    Agotado el cupo, un pago falla al primer error, aunque un intento más hubiera bastado.
  labels:
    Approved before the slow spell: Aprobados antes del bache
    Approved from 6 s after it: Aprobados desde 6 s después
    Calls to Antifraude per payment by then: Llamadas a Antifraude por pago para entonces
    Calls to Antifraude in all: Llamadas a Antifraude en total
    Retries that the budget refused: Reintentos que negó el cupo
    3 retries: 3 reintentos
    3 attempts, 2 layers: 3 intentos, 2 capas
    Budget and deadline: Cupo y plazo
