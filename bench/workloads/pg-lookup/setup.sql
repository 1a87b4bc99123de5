CREATE TABLE customers (id bigint PRIMARY KEY, name varchar(40), region varchar(10), tier int);
COPY customers FROM '${DATA}/customers.csv' CSV HEADER;
VACUUM ANALYZE customers;
