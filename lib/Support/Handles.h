//===- Handles.h - The library's objects under their C names ----*- C++ -*-===//
#ifndef KJIT_LIB_SUPPORT_HANDLES_H
#define KJIT_LIB_SUPPORT_HANDLES_H

#include "kjit/c/base.h"

namespace kjit {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KJIT_DEFINE_HANDLE(Class, Handle)                                      \
  inline Class *unwrap(Handle *H) { return reinterpret_cast<Class *>(H); }     \
  inline const Class *unwrap(const Handle *H) {                                \
    return reinterpret_cast<const Class *>(H);                                 \
  }                                                                            \
  inline Handle *wrap(Class *Object) {                                         \
    return reinterpret_cast<Handle *>(Object);                                 \
  }                                                                            \
  inline const Handle *wrap(const Class *Object) {                             \
    return reinterpret_cast<const Handle *>(Object);                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

class Array;
class DeviceContext;
class Event;
class Queue;
struct Field;
struct Type;

KJIT_DEFINE_HANDLE(Array, kjit_array)
KJIT_DEFINE_HANDLE(DeviceContext, kjit_device)
KJIT_DEFINE_HANDLE(Event, kjit_event)
KJIT_DEFINE_HANDLE(Queue, kjit_queue)
KJIT_DEFINE_HANDLE(Field, kjit_field)
KJIT_DEFINE_HANDLE(Type, kjit_type)

} // namespace kjit

#endif // KJIT_LIB_SUPPORT_HANDLES_H
