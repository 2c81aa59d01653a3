-- The rows of one day, each once, as Parquet.
{{begin_write.objects}}
SELECT DISTINCT {{objects.columns}} FROM objects
{{end_write.objects}};

{{begin_write.locations}}
SELECT DISTINCT {{locations.columns}} FROM locations ORDER BY object, position
{{end_write.locations}};

{{begin_write.stacks}}
SELECT DISTINCT {{stacks.columns}} FROM stacks
{{end_write.stacks}};

{{begin_write.samples}}
SELECT samples.profile, samples.stack, samples.samples, samples.period, samples.branches,
  CAST({{compaction}} AS BIGINT) AS compaction
FROM samples JOIN chosen ON samples.profile = chosen.id AND samples.compaction = chosen.compaction
{{end_write.samples}};

{{begin_write.profiles}}
SELECT {{in_one_file}} id, content, started, duration, host, labels, samples, frames, damaged, events,
  CAST({{compaction}} AS BIGINT) AS compaction
FROM chosen
{{end_write.profiles}};

-- Nothing is removed unless every sample is there, with all that it refers to.
SELECT {{as_json}} FROM (
  SELECT 'check' AS row_of,
    (SELECT sum(samples) FROM chosen) AS wanted, (SELECT sum(samples) FROM {{written.samples}}) AS found,
    (SELECT count(*) FROM {{written.samples}} AS s ANTI JOIN {{written.stacks}} AS t ON s.stack = t.id)
    + (SELECT count(*) FROM (SELECT {{unnest}}(locations) AS place FROM {{written.stacks}}) AS t
       ANTI JOIN {{written.locations}} AS l ON t.place = l.id)
    + (SELECT count(*) FROM {{written.locations}} AS l ANTI JOIN {{written.objects}} AS o ON l.object = o.id)
    AS dangling
) AS result;

{{drop}} chosen;
