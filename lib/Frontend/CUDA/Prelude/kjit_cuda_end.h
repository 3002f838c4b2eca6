//===- kjit_cuda_end.h - The last lines of each prelude ---------*- C++ -*-===//
#ifndef __KJIT_CUDA_END_H
#define __KJIT_CUDA_END_H

// NVRTC's -default-device: a function without a qualifier runs on the device.
#ifdef KJIT_CUDA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif

#endif // __KJIT_CUDA_END_H
