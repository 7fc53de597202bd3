# For either version of the shop in examples/express.
request:
  url: http://127.0.0.1:3000/orders
  body: { item: kettle, amountCents: 3000 }
changedBody: { item: piano, amountCents: 450000 }

# A list counts as its length.
effects:
  url: http://127.0.0.1:3000/orders

# The shop looks for its payment provider here.
dependency:
  port: 3001
