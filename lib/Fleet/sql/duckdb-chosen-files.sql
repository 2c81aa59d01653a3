-- Only the chosen profiles' own files need be opened. A list of files may not be
-- empty, so it always has one more.
SET VARIABLE chosen_files = (
  SELECT list(DISTINCT file) FROM (
    SELECT '/day=' || CAST(started AS DATE) || '/' || id || '.jsonl.gz' AS file FROM chosen WHERE compaction = 0
    UNION ALL SELECT {{any_file}}));
