# Slurm is for Linux.
if(NOT LINUX)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Network)
limpid_add_test(slurm SOURCES private_slurm.cpp LIBRARIES limpid_test_solving Qt6::Network)
add_dependencies(slurm_test limpid)
