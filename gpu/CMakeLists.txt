# The fused kernels' order of work and their tables need no CUDA, so tests run them on the CPU too.
limpid_add_library(fused SOURCES fused/pass_runner.cpp fused/sizes.cpp PUBLIC limpid_device)
if(NOT LIMPID_CUDA)
  return()
endif()

find_package(CUDAToolkit 12.8 REQUIRED)

add_library(limpid_gpu MODULE
  baselines.cu cuda_backend.cpp cuda_convolver.cpp cufft_convolver.cpp cufft_plans.cpp runtime.cpp
  penalty_kernel.cu staging.cpp step_kernels.cu volume_kernels.cu
  fused/column_kernels.cu fused/fused_convolver.cpp fused/row_kernels.cu fused/weighted_kernels.cu
  ops/cuda_operations.cpp ops/fill_kernels.cu ops/filter_kernel.cu ops/reduction_kernels.cu
  resident/cuda_residence.cpp resident/resident_kernels.cu)
target_link_libraries(limpid_gpu PRIVATE limpid_fused limpid_ops CUDA::cudart_static CUDA::cufft)
set_target_properties(limpid_gpu PROPERTIES
  OUTPUT_NAME limpid-cuda
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/limpid
  CUDA_STANDARD 20
  CUDA_ARCHITECTURES OFF
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden)

include(GenerateExportHeader)
generate_export_header(limpid_gpu)
target_include_directories(limpid_gpu SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# No kernel uses an instruction newer than Turing's, so one PTX serves every generation, and is kept
# for the driver to compile on later ones. sm_80 also runs on Ampere and Ada desktop cards.
set(LIMPID_GPU_CODE "sm_75,sm_80,sm_90,sm_100,sm_120" CACHE STRING "GPUs to compile machine code for")
target_compile_options(limpid_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--use_fast_math;--generate-code=arch=compute_75,code=[compute_75,${LIMPID_GPU_CODE}]>")
