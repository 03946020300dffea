limpid_add_test(diagnostics LIBRARIES limpid_diagnostics limpid_cpu)
add_dependencies(diagnostics_test limpid)
target_compile_definitions(diagnostics_test PRIVATE LIMPID_HAS_CUDA=$<BOOL:${LIMPID_CUDA}>)

# Stand-ins for the two libraries of NVIDIA's driver, which the test puts first on the search path.
if(UNIX)
  foreach(name cuda nvidia-ml)
    add_library(mock_${name} SHARED mock_driver.cpp)
    set_target_properties(mock_${name} PROPERTIES
      OUTPUT_NAME ${name}
      SOVERSION 1
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/mock-driver)
    add_dependencies(diagnostics_test mock_${name})
  endforeach()
endif()
