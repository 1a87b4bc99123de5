# The whole job on a throwaway database: only the window is copied, and the state moves on, but not into the future.
file: sync.kjb
databases:
  source:
    also: [target]
    setupFile: schema.sql
    setup: |
      INSERT INTO demo_orders (order_id, status, discount, update_time) VALUES
        (1, 'LATE', 0, '2024-02-28 10:00:00'), (2, 'RETURNED', 0, '2024-03-01 09:00:00'), (3, NULL, NULL, '2024-03-01 10:00:00'),
        (4, 'OVERLAP', 0, '2024-02-28 23:55:00'), (5, 'FUTURE', 0, '2037-01-01 00:00:00');
      INSERT INTO demo_dw_orders (order_id, status, discount) VALUES (1, 'PAID', 0), (2, 'PAID', 0);
      INSERT INTO demo_sync_state VALUES ('orders', '2024-02-29 00:00:00');
expect:
  path: [Start, Read window, Target is empty, Upsert orders, Save state, Done]
  tables:
    orders:
      query: SELECT order_id, status FROM demo_dw_orders ORDER BY order_id
      rows:
        - [1, PAID]
        - [2, RETURNED]
        - [3, UNKNOWN]
        - [4, OVERLAP]
        - [5, FUTURE]
    demo_sync_state:
      rows:
        - [orders, 2024-03-01 10:00:00]
