CREATE TABLE orders (order_id bigint PRIMARY KEY, customer_id bigint, product varchar(20), status varchar(10), quantity int, unit_price decimal(18,2), discount decimal(18,2), order_date date, update_time timestamp, note varchar(100));
COPY orders FROM '${DATA}/stored.csv' CSV HEADER;
VACUUM ANALYZE orders;
CREATE TABLE customers (id bigint PRIMARY KEY, name varchar(40), region varchar(10), tier int);
COPY customers FROM '${DATA}/customers.csv' CSV HEADER;
VACUUM ANALYZE customers;
CREATE TABLE products (code varchar(20) PRIMARY KEY, id bigint);
INSERT INTO products SELECT product, min(order_id) FROM orders GROUP BY product;
CREATE TABLE facts (order_id bigint, region varchar(10), product_key bigint, amount decimal(18,2), order_date date);
