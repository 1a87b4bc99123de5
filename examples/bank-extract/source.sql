CREATE TABLE accounts (account_id BIGINT PRIMARY KEY, card_number VARCHAR(30), balance DECIMAL(18,2));
CREATE TABLE transactions (transaction_id BIGINT PRIMARY KEY, account_id BIGINT, amount DECIMAL(18,2), booked_at TIMESTAMP NULL);
CREATE INDEX transactions_booked_at ON transactions (booked_at);
-- Written by the ledger when it closes a day.
CREATE TABLE control_totals (business_date DATE PRIMARY KEY, transactions BIGINT, amount DECIMAL(18,2));
