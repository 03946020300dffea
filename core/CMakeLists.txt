limpid_precompile(core)
foreach(folder base image sample camera device ops io picture psf solve quality batch diagnostics)
  add_subdirectory(${folder})
endforeach()

# These read and write JSON, and none loops over many voxels.
limpid_optimise_lightly()
limpid_precompile(json HEADERS <nlohmann/json.hpp> LIBRARIES nlohmann_json::nlohmann_json)
foreach(folder options steps recipe engine)
  add_subdirectory(${folder})
endforeach()
