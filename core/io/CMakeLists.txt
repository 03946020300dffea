find_package(TIFF 4.5 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(PNG 1.6 REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
# Packagers of these do not all ship CMake's files for them.
foreach(name blosc zstd lz4)
  find_path(${name}_INCLUDE_DIR ${name}.h REQUIRED)
  find_library(${name}_LIBRARY NAMES ${name} lib${name} REQUIRED)
  include_directories(SYSTEM ${${name}_INCLUDE_DIR})
endforeach()
limpid_add_library(io
  PUBLIC limpid_image
  PRIVATE TIFF::TIFF nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml ZLIB::ZLIB
          PNG::PNG ${blosc_LIBRARY} ${zstd_LIBRARY} ${lz4_LIBRARY})

# A build for Windows may lack these. It then refuses what needs them, and says why.
if(NOT WIN32)
  set(needed REQUIRED)
endif()
find_path(highfive_INCLUDE_DIR highfive/H5File.hpp ${needed})
find_path(hdf5_INCLUDE_DIR hdf5.h ${needed})
find_library(hdf5_LIBRARY hdf5 ${needed})
find_path(jxrlib_INCLUDE_DIR JXRGlue.h PATH_SUFFIXES jxrlib libjxr/glue ${needed})
find_library(jxrglue_LIBRARY NAMES jxrglue libjxrglue ${needed})
find_library(jpegxr_LIBRARY NAMES jpegxr libjpegxr ${needed})

# Their headers are long and full of macros, so one file each sees them.
function(limpid_wrap_library source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEFINITIONS;HEADERS;LIBRARIES")
  if(NOT "${arg_HEADERS};${arg_LIBRARIES}" MATCHES "-NOTFOUND")
    set_source_files_properties(${source} PROPERTIES
      SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS "${arg_DEFINITIONS}")
    target_include_directories(limpid_io SYSTEM PRIVATE ${arg_HEADERS})
    target_link_libraries(limpid_io PRIVATE ${arg_LIBRARIES})
  endif()
endfunction()
limpid_wrap_library(imaris/hdf5_file.cpp
  DEFINITIONS LIMPID_HAS_HDF5 H5_BUILT_AS_DYNAMIC_LIB
  HEADERS ${highfive_INCLUDE_DIR} ${hdf5_INCLUDE_DIR}
  LIBRARIES ${hdf5_LIBRARY})
limpid_wrap_library(czi/jpeg_xr.cpp
  DEFINITIONS LIMPID_HAS_JPEG_XR $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:__ANSI__>
  HEADERS ${jxrlib_INCLUDE_DIR}
  LIBRARIES ${jxrglue_LIBRARY} ${jpegxr_LIBRARY})
# HighFive's messages would name the folder that it was built from.
set_source_files_properties(imaris/hdf5_file.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fmacro-prefix-map=${highfive_INCLUDE_DIR}=.>)
