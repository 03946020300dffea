limpid_add_library(picture PUBLIC limpid_io)
