#pragma once

// Compiles a function, with all that it calls, for each generation of vector instructions; the
// loader picks one. That choice runs before the thread sanitizer is ready for it.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define LIMPID_VECTOR_CLONES [[gnu::flatten, gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define LIMPID_VECTOR_CLONES
#endif

// No turn of the loop that follows reads what another one writes.
#if defined(__GNUC__) && !defined(__clang__)
#define LIMPID_INDEPENDENT_TURNS _Pragma("GCC ivdep")
#else
#define LIMPID_INDEPENDENT_TURNS
#endif
