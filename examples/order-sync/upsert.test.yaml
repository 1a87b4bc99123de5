# The cleaning steps alone: given rows in, and the writer turned into a recorder.
file: upsert.ktr
inputs:
  Changed orders:
    fields: [order_id: Integer, product: String, status: String, discount: BigNumber]
    rows:
      - [1, ' sku-7 ', PAID, 0.10]
      - [9007199254740993, SKU-8, null, null]
record: [Upsert]
expect:
  rows:
    Upsert:
      - [1, SKU-7, PAID, 0.10]
      - [9007199254740993, SKU-8, UNKNOWN, 0]
