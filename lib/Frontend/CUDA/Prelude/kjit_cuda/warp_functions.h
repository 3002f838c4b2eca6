//===- warp_functions.h - Shuffles, votes and barriers ----------*- C++ -*-===//
#ifndef __KJIT_CUDA_WARP_FUNCTIONS_H
#define __KJIT_CUDA_WARP_FUNCTIONS_H

// The last operand of shfl holds the mask of a segment and the lane at which it
// ends: the first for a shuffle up, else the last.
#define __KJIT_SHUFFLE32(NAME, T, LANE, BUILTIN, END)                          \
  __KJIT_DEVICE T NAME(unsigned __mask, T __v, LANE __lane,                    \
                       int __width = 32) {                                     \
    return BUILTIN(__mask, __v, __lane, (32 - __width) << 8 | END);            \
  }
#define __KJIT_SHUFFLE64(NAME, T, LANE)                                        \
  __KJIT_DEVICE T NAME(unsigned __mask, T __v, LANE __lane,                    \
                       int __width = 32) {                                     \
    int2 __halves = __builtin_bit_cast(int2, __v);                             \
    __halves.x = NAME(__mask, __halves.x, __lane, __width);                    \
    __halves.y = NAME(__mask, __halves.y, __lane, __width);                    \
    return __builtin_bit_cast(T, __halves);                                    \
  }
#define __KJIT_SHUFFLE_AS(NAME, T, LANE, AS)                                   \
  __KJIT_DEVICE T NAME(unsigned __mask, T __v, LANE __lane,                    \
                       int __width = 32) {                                     \
    return NAME(__mask, (AS)__v, __lane, __width);                             \
  }
#define __KJIT_SHUFFLE(NAME, LANE, MODE, END)                                  \
  __KJIT_SHUFFLE32(NAME, int, LANE, __nvvm_shfl_sync_##MODE##_i32, END)        \
  __KJIT_SHUFFLE32(NAME, float, LANE, __nvvm_shfl_sync_##MODE##_f32, END)      \
  __KJIT_SHUFFLE64(NAME, long long, LANE)                                      \
  __KJIT_SHUFFLE64(NAME, double, LANE)                                         \
  __KJIT_SHUFFLE_AS(NAME, unsigned, LANE, int)                                 \
  __KJIT_SHUFFLE_AS(NAME, long, LANE, long long)                               \
  __KJIT_SHUFFLE_AS(NAME, unsigned long, LANE, long long)                      \
  __KJIT_SHUFFLE_AS(NAME, unsigned long long, LANE, long long)

__KJIT_SHUFFLE(__shfl_sync, int, idx, 31);
__KJIT_SHUFFLE(__shfl_up_sync, unsigned, up, 0);
__KJIT_SHUFFLE(__shfl_down_sync, unsigned, down, 31);
__KJIT_SHUFFLE(__shfl_xor_sync, int, bfly, 31);

__KJIT_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__KJIT_DEVICE int __all_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_all_sync(__mask, __vote);
}
__KJIT_DEVICE int __any_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_any_sync(__mask, __vote);
}
__KJIT_DEVICE int __uni_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_uni_sync(__mask, __vote);
}
__KJIT_DEVICE unsigned __ballot_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_ballot_sync(__mask, __vote);
}

__KJIT_DEVICE void __syncwarp(unsigned __mask = 0xffffffff) {
  __nvvm_bar_warp_sync(__mask);
}
__KJIT_DEVICE void __barrier_sync(unsigned __id) { __nvvm_barrier_sync(__id); }
__KJIT_DEVICE void __barrier_sync_count(unsigned __id, unsigned __threads) {
  __nvvm_barrier_sync_cnt(__id, __threads);
}
__KJIT_DEVICE int syncthreads_count(bool __vote) {
  return __syncthreads_count(__vote);
}
__KJIT_DEVICE bool syncthreads_and(bool __vote) {
  return __syncthreads_and(__vote);
}
__KJIT_DEVICE bool syncthreads_or(bool __vote) {
  return __syncthreads_or(__vote);
}

#if __CUDA_ARCH__ < 700
#define __KJIT_UNMASKED_SHUFFLE(NAME, MASKED)                                  \
  template <class __T>                                                         \
  __KJIT_DEVICE auto NAME(__T __v, int __lane, int __width = 32)               \
      -> decltype(+__v) {                                                      \
    return MASKED(__activemask(), __v, __lane, __width);                       \
  }
__KJIT_UNMASKED_SHUFFLE(__shfl, __shfl_sync);
__KJIT_UNMASKED_SHUFFLE(__shfl_up, __shfl_up_sync);
__KJIT_UNMASKED_SHUFFLE(__shfl_down, __shfl_down_sync);
__KJIT_UNMASKED_SHUFFLE(__shfl_xor, __shfl_xor_sync);
#else
#define __KJIT_MATCH(NAME, T, BITS, SUFFIX)                                    \
  __KJIT_DEVICE unsigned NAME##_any_sync(unsigned __mask, T __v) {             \
    return __nvvm_match_any_sync_##SUFFIX(__mask,                              \
                                          __builtin_bit_cast(BITS, __v));      \
  }                                                                            \
  __KJIT_DEVICE unsigned NAME##_all_sync(unsigned __mask, T __v,               \
                                         int *__equal) {                       \
    return __nvvm_match_all_sync_##SUFFIX##p(                                  \
        __mask, __builtin_bit_cast(BITS, __v), __equal);                       \
  }
__KJIT_MATCH(__match, int, int, i32);
__KJIT_MATCH(__match, unsigned, int, i32);
__KJIT_MATCH(__match, float, int, i32);
__KJIT_MATCH(__match, long, long long, i64);
__KJIT_MATCH(__match, unsigned long, long long, i64);
__KJIT_MATCH(__match, long long, long long, i64);
__KJIT_MATCH(__match, unsigned long long, long long, i64);
__KJIT_MATCH(__match, double, long long, i64);

__KJIT_DEVICE void __nanosleep(unsigned __nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(__nanoseconds));
}
#endif

#if __CUDA_ARCH__ >= 800
#define __KJIT_REDUCE(NAME, T, OP)                                             \
  __KJIT_DEVICE T NAME(unsigned __mask, T __v) {                               \
    return __nvvm_redux_sync_##OP(__v, __mask);                                \
  }
__KJIT_REDUCE(__reduce_add_sync, int, add);
__KJIT_REDUCE(__reduce_add_sync, unsigned, add);
__KJIT_REDUCE(__reduce_min_sync, int, min);
__KJIT_REDUCE(__reduce_min_sync, unsigned, umin);
__KJIT_REDUCE(__reduce_max_sync, int, max);
__KJIT_REDUCE(__reduce_max_sync, unsigned, umax);
__KJIT_REDUCE(__reduce_and_sync, unsigned, and);
__KJIT_REDUCE(__reduce_or_sync, unsigned, or);
__KJIT_REDUCE(__reduce_xor_sync, unsigned, xor);
#endif

#endif // __KJIT_CUDA_WARP_FUNCTIONS_H
