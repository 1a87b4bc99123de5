-- A history as format 1 wrote it. Later formats must still open it, so it is never edited.
CREATE TABLE samovar_format (version BIGINT NOT NULL);
CREATE TABLE samovar_runs (
  id TEXT PRIMARY KEY, task TEXT NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL, business_date TEXT NOT NULL,
  attempt BIGINT NOT NULL, status TEXT NOT NULL, started_at BIGINT NOT NULL, seen_at BIGINT NOT NULL,
  details TEXT NOT NULL);
CREATE INDEX samovar_runs_of_task ON samovar_runs (task, started_at);
CREATE INDEX samovar_runs_by_start ON samovar_runs (started_at);
CREATE TABLE samovar_logs (run TEXT NOT NULL, end_line BIGINT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (run, end_line));
CREATE TABLE samovar_days (task TEXT NOT NULL, business_date TEXT NOT NULL, PRIMARY KEY (task, business_date));
CREATE TABLE samovar_schedules (task TEXT PRIMARY KEY, fired_at BIGINT NOT NULL);
CREATE TABLE samovar_due (task TEXT NOT NULL, schedule_time BIGINT NOT NULL, PRIMARY KEY (task, schedule_time));

INSERT INTO samovar_format VALUES (1);
INSERT INTO samovar_runs VALUES
  ('11111111-0000-4000-8000-000000000000', 'load', '/etl/a.ktr', 'a', '2024-01-01', 1, 'succeeded', 1704160800000,
    1704160802000, '{"parameters":{"BUSINESS_DATE":"2024-01-01"},"entries":[],"steps":[{"file":"/etl/a.ktr",
    "transformation":"a","step":"rows","type":"DataGrid","input":0,"output":0,"read":0,"written":2,"updated":0,
    "rejected":0,"errors":0,"seconds":0.01}]}'),
  ('22222222-0000-4000-8000-000000000000', 'load', '/etl/a.ktr', '', '2024-01-02', 1, 'running', 1704247200000,
    1704247201000, '{"parameters":{},"entries":[],"steps":[]}');
INSERT INTO samovar_logs VALUES
  ('11111111-0000-4000-8000-000000000000', 2, 'one' || char(10) || 'two' || char(10)),
  ('11111111-0000-4000-8000-000000000000', 3, 'three' || char(10));
INSERT INTO samovar_days VALUES ('load', '2024-01-01');
