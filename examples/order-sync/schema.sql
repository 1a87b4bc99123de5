CREATE TABLE demo_orders (
  order_id BIGINT PRIMARY KEY, customer_id BIGINT, product VARCHAR(20), status VARCHAR(10),
  quantity INT, unit_price DECIMAL(12,2), discount DECIMAL(12,2),
  order_date DATE, update_time TIMESTAMP NULL, note VARCHAR(100)
);
CREATE TABLE demo_dw_orders (
  order_id BIGINT PRIMARY KEY, customer_id BIGINT, product VARCHAR(20), status VARCHAR(10) NOT NULL,
  quantity INT, unit_price DECIMAL(12,2), discount DECIMAL(12,2) NOT NULL,
  order_date DATE, update_time TIMESTAMP NULL, note VARCHAR(100)
);
CREATE TABLE demo_sync_state (task VARCHAR(40) PRIMARY KEY, synced_until TIMESTAMP NULL);
