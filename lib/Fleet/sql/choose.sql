-- The profiles that are asked for. One that was added twice, or that is both in a
-- compaction and still in its own files, counts once.
{{keep}} chosen AS
SELECT * FROM (
  SELECT *, {{split}} AS split,
    row_number() OVER (PARTITION BY content ORDER BY compacted DESC, started, id) AS copy_number
  FROM profiles
  WHERE {{conditions}}
) AS copies
WHERE copy_number = 1;
