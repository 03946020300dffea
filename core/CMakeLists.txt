limpid_precompile(core)

# One library a subject, so that the linker enforces who may use whom.
limpid_add_subfolders()
