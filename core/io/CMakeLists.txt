find_package(TIFF 4.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
limpid_add_library(io
  PUBLIC limpid_image
  PRIVATE TIFF::TIFF nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB)
