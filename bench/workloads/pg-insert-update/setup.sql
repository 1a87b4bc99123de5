CREATE TABLE orders (order_id bigint PRIMARY KEY, customer_id bigint, product varchar(20), status varchar(10), quantity int, unit_price decimal(18,2), discount decimal(18,2), order_date date, update_time timestamp, note varchar(100));
COPY orders FROM '${DATA}/stored.csv' CSV HEADER;
VACUUM ANALYZE orders;
