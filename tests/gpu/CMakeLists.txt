limpid_add_test(cuda LIBRARIES limpid_test_solving)
if(LIMPID_CUDA)
  limpid_add_test(fused SOURCES host_fused_backend.cpp LIBRARIES limpid_test_solving limpid_cpu limpid_fused)
endif()
