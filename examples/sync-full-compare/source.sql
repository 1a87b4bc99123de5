CREATE TABLE orders (order_id BIGINT PRIMARY KEY, status VARCHAR(10), amount DECIMAL(18,2), updated_at TIMESTAMP(6) NULL);
