limpid_add_library(cpu NOT_PRECOMPILED PUBLIC limpid_device)

if(MSVC)
  set(avx2 /arch:AVX2)
  set(avx512 /arch:AVX512)
else()
  # GCC cannot align Windows' stack for AVX.
  set(avx2 -mavx2 -mfma $<$<BOOL:${MINGW}>:-Wa$<COMMA>-muse-unaligned-vector-move>)
  set(avx512 ${avx2} -mavx512f)
endif()
set_property(SOURCE vectors/avx2.cpp PROPERTY COMPILE_OPTIONS ${avx2})
set_property(SOURCE vectors/avx512.cpp PROPERTY COMPILE_OPTIONS ${avx512})

# Neither flag changes a result; without them square roots and selections do not vectorise.
if(NOT MSVC)
  target_compile_options(limpid_cpu PRIVATE -fno-math-errno -fno-trapping-math)
endif()

# Watching the formulas' own small arrays makes them 170 times slower. Their volumes are still watched.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "sanitize=address")
  set_property(SOURCE row_steps.cpp penalty_slopes.cpp vectors/sse2.cpp vectors/avx2.cpp vectors/avx512.cpp
    APPEND PROPERTY COMPILE_OPTIONS
    -O2 -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-stack=0)
endif()
