file: demo.kjb
parameters: { ORDERS: 4, NEW_ORDERS: 2, CHANGED_ORDERS: 1 }
databases: { source: {}, target: {} }
expect:
  path: snapshot
  tables:
    demo_dw_orders: { connection: target, rows: snapshot }
