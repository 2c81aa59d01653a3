-- Add up by the id of the stack first, so that each stack is looked up only once.
{{keep}} totals AS
SELECT chosen.split, samples.stack,
  sum(samples.samples) AS samples, sum(samples.period) AS period, sum(samples.branches) AS branches
FROM samples
JOIN chosen ON samples.profile = chosen.id AND samples.compaction = chosen.compaction
GROUP BY chosen.split, samples.stack;

{{keep}} used_stacks AS
SELECT DISTINCT {{stacks.columns}} FROM stacks
WHERE id IN (SELECT stack FROM totals);

{{keep}} used_locations AS
SELECT DISTINCT {{locations.columns}} FROM locations
WHERE id IN (SELECT {{unnest}}(locations) FROM used_stacks);

-- The result is a line of JSON for each row. Each kind refers only to earlier ones.
SELECT {{as_json}} FROM (
  SELECT 'splits' AS row_of, split, count(*) AS profiles, sum(samples) AS samples,
    CAST(min(started) AS STRING) AS started, sum(CAST(duration AS DOUBLE)) AS duration,
    min(host) AS first_host, max(host) AS last_host, count(CASE WHEN damaged THEN 1 END) AS damaged
  FROM chosen GROUP BY split
) AS result;

SELECT {{as_json}} FROM (
  SELECT 'events' AS row_of, event.details AS details, sum(event.recorded) AS recorded, sum(event.lost) AS lost
  FROM (SELECT {{unnest}}(events) AS event FROM chosen) AS listed GROUP BY event.details
) AS result;

SELECT {{as_json}} FROM (
  SELECT DISTINCT 'objects' AS row_of, id, details FROM objects
  WHERE id IN (SELECT object FROM used_locations)
) AS result;

SELECT {{as_json}} FROM (SELECT 'locations' AS row_of, * FROM used_locations) AS result;

SELECT {{as_json}} FROM (
  SELECT 'samples' AS row_of, split, samples, period, branches, used_stacks.*
  FROM totals JOIN used_stacks ON totals.stack = used_stacks.id
) AS result;
