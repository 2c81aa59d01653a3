CREATE OR REPLACE TEMP VIEW {{table}}_compacted {{schema}}
USING parquet OPTIONS (path {{files}}, recursiveFileLookup 'true');
