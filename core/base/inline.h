#pragma once

// For functions that compile for both the CPU and the GPU.
#ifdef __CUDACC__
#define LIMPID_INLINE __host__ __device__ __forceinline__
// Under the address sanitizer, functions that large take a quarter of an hour to compile.
#elif defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define LIMPID_INLINE [[gnu::always_inline]] inline
#else
#define LIMPID_INLINE inline
#endif
