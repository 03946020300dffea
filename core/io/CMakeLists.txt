find_package(TIFF 4.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
limpid_add_library(io
  SOURCES
    imagej_directories.cpp imagej_info.cpp imagej_layout.cpp imagej_sink.cpp input_file.cpp
    numpy_layout.cpp
    ome_layout.cpp pending_file.cpp stack_file.cpp stack_limits.cpp tiff_decoder.cpp
    tiff_directory.cpp tiff_handle.cpp tiff_layout.cpp tiff_source.cpp units.cpp unread_formats.cpp
  PUBLIC limpid_image
  PRIVATE TIFF::TIFF nlohmann_json::nlohmann_json pugixml::pugixml)
