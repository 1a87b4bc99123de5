CREATE TABLE dim_customer (
  customer_key BIGINT PRIMARY KEY, version INT, valid_from DATE, valid_to DATE, is_current BOOLEAN,
  customer_id BIGINT, name VARCHAR(50), city VARCHAR(50), tier VARCHAR(10)
);
CREATE INDEX dim_customer_id ON dim_customer (customer_id);
