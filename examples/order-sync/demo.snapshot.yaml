format: 1
tables:
  demo_dw_orders:
    fields: [{order_id: Integer}, {customer_id: Integer}, {product: String}, {status: String}, {quantity: Integer}, {unit_price: Number}, {discount: Number}, {order_date: Date}, {update_time: Timestamp}, {note: String}]
    rows:
      - [1, 7919, SKU-2919, RETURNED, 20, 79.19, 0.19, 2024-02-29T00:00:00.000Z, 2024-03-01T18:00:00.000000000Z, leave at door]
      - [2, 15838, SKU-838, SHIPPED, 19, 158.38, 0.18, 2024-02-29T00:00:00.000Z, 2024-02-29T00:00:02.000000000Z, leave at door]
      - [3, 23757, SKU-3757, SHIPPED, 18, 237.57, 0.17, 2024-02-29T00:00:00.000Z, 2024-02-29T00:00:03.000000000Z, leave at door]
      - [4, 31676, SKU-1676, PAID, 17, 316.76, 0.16, 2024-02-29T00:00:00.000Z, 2024-02-29T00:00:04.000000000Z, leave at door]
      - [1000000001, 24701, SKU-2919, PAID, 20, 247.01, 0.19, 2024-03-01T00:00:00.000Z, 2024-03-01T01:46:41.000000000Z, leave at door]
      - [1000000002, 32620, SKU-838, NEW, 19, 326.2, 0.18, 2024-03-01T00:00:00.000Z, 2024-03-01T01:46:42.000000000Z, leave at door]
path:
  - Start
  - Create source
  - Create target
  - Make orders
  - First load
  - New orders
  - Returns
  - Nightly sync
  - Reconcile
  - Done
