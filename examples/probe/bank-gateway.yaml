# As bank.yaml, through a second gateway that reaches Tarjetas by way of the stand-in. Start it with:
#   PORT=4790 TARJETAS_URL=http://127.0.0.1:4791 node dist/host.js tpv-gateway
setup:
  account:
    url: http://127.0.0.1:4704/accounts
    body: { holder: Ana, balanceCents: 1000000 }
  card:
    url: http://127.0.0.1:4702/cards
    body: { accountId: '${account.id}' }

request:
  url: http://127.0.0.1:4790/payments
  body: { terminalId: probe, cardId: '${card.id}', amountCents: 6000 }
changedBody: { terminalId: probe, cardId: '${card.id}', amountCents: 12000 }

# Each payment holds 60 €.
effects:
  url: http://127.0.0.1:4704/accounts/${account.id}
  field: heldCents
  step: 6000

dependency:
  port: 4791
  forwardTo: http://127.0.0.1:4702
  maxAttempts: 2
