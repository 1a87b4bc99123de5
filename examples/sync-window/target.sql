CREATE TABLE dw_orders (order_id BIGINT PRIMARY KEY, status VARCHAR(10), amount DECIMAL(18,2), updated_at TIMESTAMP(6) NULL);
CREATE TABLE sync_state (task VARCHAR(40) PRIMARY KEY, synced_until TIMESTAMP(6) NULL);
INSERT INTO sync_state VALUES ('orders', NULL);
