find_package(TIFF REQUIRED)
find_package(nlohmann_json REQUIRED)
limpid_add_library(io_test_support SOURCES tiff_files.cpp PUBLIC limpid_io TIFF::TIFF Qt6::Test)

foreach(name bad_files pending_file tiff_metadata tiff_pixels tiff_writing)
  limpid_add_test(${name} LIBRARIES limpid_io_test_support)
endforeach()
limpid_add_test(public_files LIBRARIES limpid_io_test_support nlohmann_json::nlohmann_json)
