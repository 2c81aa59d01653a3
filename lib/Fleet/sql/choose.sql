-- The profiles that are asked for. One that was added twice, or that is in two
-- compactions, or in one and still in its own files, counts once. The copy with
-- the fullest stacks is taken.
{{keep}} chosen AS
SELECT * FROM (
  SELECT *, {{split}} AS split,
    row_number() OVER (PARTITION BY content ORDER BY frames DESC, started, id, compaction DESC) AS copy_number
  FROM profiles
  WHERE {{conditions}}
) AS copies
WHERE copy_number = 1;
