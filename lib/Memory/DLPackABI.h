//===- DLPackABI.h - The structs of DLPack 1 --------------------*- C++ -*-===//
#ifndef KJIT_LIB_MEMORY_DLPACKABI_H
#define KJIT_LIB_MEMORY_DLPACKABI_H

#include <cstdint>

namespace kjit::dlpack {

constexpr uint32_t MajorVersion = 1;
constexpr uint64_t ReadOnlyFlag = 1;

enum class DeviceType : int32_t {
  CPU = 1,
  CUDA = 2,
  CUDAHost = 3,
  OpenCL = 4,
  CUDAManaged = 13
};

enum class TypeCode : uint8_t {
  Int = 0,
  UInt = 1,
  Float = 2,
  BFloat = 4,
  Complex = 5,
  Bool = 6
};

struct DataType {
  TypeCode Code;
  /// Of one lane.
  uint8_t Bits;
  uint16_t Lanes;
};

struct Tensor {
  void *Data;
  DeviceType Device = DeviceType::CPU;
  int32_t DeviceId;
  int32_t Rank;
  DataType Element;
  int64_t *Shape;
  /// In elements. Before version 1.2, null stands for C order.
  int64_t *Strides;
  uint64_t ByteOffset;
};

} // namespace kjit::dlpack

struct DLManagedTensor {
  kjit::dlpack::Tensor Tensor;
  void *Manager;
  void (*Deleter)(DLManagedTensor *Self);
};

struct DLManagedTensorVersioned {
  uint32_t Major, Minor;
  void *Manager;
  void (*Deleter)(DLManagedTensorVersioned *Self);
  uint64_t Flags;
  kjit::dlpack::Tensor Tensor;
};

#endif // KJIT_LIB_MEMORY_DLPACKABI_H
