CREATE OR REPLACE TEMP VIEW {{table}}_added {{schema}}
USING json OPTIONS (path {{files}},
  pathGlobFilter '*.jsonl.gz', recursiveFileLookup 'true', mode 'FAILFAST');
