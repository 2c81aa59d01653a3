-- Nothing is fetched from the network, and what does not fit in memory goes to a
-- folder of its own.
SET autoinstall_known_extensions = false;
SET preserve_insertion_order = false;
SET threads = {{threads}};
SET temp_directory = {{spill}};
