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
SELECT samples.profile, samples.stack, samples.samples, samples.period, samples.branches FROM samples
JOIN chosen ON samples.profile = chosen.id AND samples.compacted = chosen.compacted
{{end_write.samples}};

{{begin_write.profiles}}
SELECT {{in_one_file}} {{profiles.columns}} FROM chosen
{{end_write.profiles}};

-- Nothing is removed unless every sample is accounted for.
SELECT {{as_json}} FROM (
  SELECT 'check' AS row_of,
    (SELECT sum(samples) FROM chosen) AS wanted, (SELECT sum(samples) FROM {{written.samples}}) AS found
) AS result;

{{drop}} chosen;
