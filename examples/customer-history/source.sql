CREATE TABLE customers (customer_id BIGINT PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), tier VARCHAR(10));
