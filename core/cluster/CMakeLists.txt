find_package(nlohmann_json 3.11 REQUIRED)

limpid_add_library(cluster PUBLIC limpid_batch PRIVATE nlohmann_json::nlohmann_json)
