limpid_add_library(batch PUBLIC limpid_job)
