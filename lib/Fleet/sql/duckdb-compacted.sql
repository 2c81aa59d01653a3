CREATE OR REPLACE TEMP VIEW {{table}}_compacted AS
SELECT * FROM read_parquet({{files}}, hive_partitioning = false);
