limpid_add_library(geometry PUBLIC limpid_ops)
