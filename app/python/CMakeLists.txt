execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

# The package is put together here, where the tests import it from.
set(package ${PROJECT_BINARY_DIR}/python/limpid)

limpid_add_library(calls SOURCES array_stack.cpp jobs.cpp request.cpp task.cpp PUBLIC limpid_quality)

nanobind_add_module(limpid_extension STABLE_ABI NB_DOMAIN limpid NB_SUPPRESS_WARNINGS NOSTRIP module.cpp)
target_link_libraries(limpid_extension PRIVATE limpid_calls)
target_compile_definitions(limpid_extension PRIVATE LIMPID_VERSION="${PROJECT_VERSION}")
target_link_options(limpid_extension PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(limpid_extension PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

limpid_glob(modules limpid/*.py limpid/*.yaml limpid/py.typed limpid/*/*.py)
list(TRANSFORM modules PREPEND ${PROJECT_BINARY_DIR}/python/ OUTPUT_VARIABLE copies)
foreach(module copy IN ZIP_LISTS modules copies)
  add_custom_command(OUTPUT ${copy} DEPENDS ${module}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${copy})
endforeach()

set(stubs ${package}/_core.pyi ${package}/_typed_keywords.pyi)
add_custom_command(OUTPUT ${stubs} DEPENDS limpid_extension write_stubs.py ${copies}
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
          ${Python_EXECUTABLE} -B -P ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package})
add_custom_target(limpid_python ALL DEPENDS ${stubs})

if(LIMPID_CUDA)
  add_custom_command(OUTPUT ${package}/limpid-cuda.so DEPENDS limpid_gpu
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:limpid_gpu> ${package})
  target_sources(limpid_python PRIVATE ${package}/limpid-cuda.so)
endif()
