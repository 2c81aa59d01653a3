CREATE OR REPLACE TEMP VIEW {{table}}_added AS
SELECT * FROM read_json({{files}},
  format = 'newline_delimited', hive_partitioning = false, columns = {{schema}});
