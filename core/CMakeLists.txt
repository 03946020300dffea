# One library a subject, so that the linker enforces who may use whom.
function(limpid_add_library subject)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(limpid_${subject} STATIC ${arg_SOURCES})
  target_include_directories(limpid_${subject} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(limpid_${subject} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

foreach(subject base image io psf sample solve cpu job)
  add_subdirectory(${subject})
endforeach()
