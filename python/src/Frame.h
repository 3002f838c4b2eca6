//===- Frame.h - Python's objects as arguments ------------------*- C++ -*-===//
#ifndef KJIT_PYTHON_FRAME_H
#define KJIT_PYTHON_FRAME_H

#include "Devices.h"
#include "NumPy.h"

#include <span>

namespace kjit::python {

/// What an object is read for. By default nothing is known of that.
struct Slot {
  Type Ty{};
  bool IsWritten = true;
  /// It has at most one extent, so a count describes a vector well enough.
  bool TakesCount = false;
  /// Remembers the last structured dtype or ctypes pointer that has matched.
  nb::object *Matched = nullptr;
  /// Its name in a call, if it may be given in parts.
  const char *Name = nullptr;
};

/// Describes objects as kjit_args, and holds what those point to. It also
/// notes what other libraries have enqueued on their arrays.
class Frame {
public:
  /// \p Owner keeps the Slots' types valid. \p On is the call's own queue.
  explicit Frame(nb::handle Owner = nb::none(), const QueueObject *On = nullptr)
      : Owner(Owner), On(On) {}
  Frame(const Frame &) = delete;
  Frame &operator=(const Frame &) = delete;

  /// Throws a Refusal for what it cannot describe. \p Object must outlive it.
  NB_INLINE void read(nb::handle Object, const Slot &For, kjit_arg &Out) {
    // A count takes any shape, and with_contract() may yet ask for another.
    if ((IsBinding || !tryFlat(Object, For, Out)) && !tryShaped(Object, Out))
      Out = read(Object, For);
  }
  kjit_arg read(nb::handle Object, const Slot &For);

  /// Reads only an `int` of 64 bits, a `float`, and a NumPy vector of numbers
  /// that a count describes.
  NB_INLINE static bool tryFlat(nb::handle Object, const Slot &For,
                                kjit_arg &Out) {
    if (const kjit_dtype *Element = findNumbers(Object)) {
      auto *A = reinterpret_cast<PyArrayObject *>(Object.ptr());
      if (!For.TakesCount || PyArray_NDIM(A) != 1 ||
          !PyArray_IS_C_CONTIGUOUS(A))
        return false;
      Out = elementsOf(A, *Element, PyArray_DIM(A, 0));
      return true;
    }
    if (PyLong_CheckExact(Object.ptr())) {
      int Overflow = 0;
      Out = kjit_arg_int(PyLong_AsLongLongAndOverflow(Object.ptr(), &Overflow));
      return !Overflow;
    }
    if (!PyFloat_CheckExact(Object.ptr()))
      return false;
    Out = kjit_arg_double(PyFloat_AS_DOUBLE(Object.ptr()));
    return true;
  }
  /// Reads only a NumPy array of numbers that has an axis.
  NB_INLINE bool tryShaped(nb::handle Object, kjit_arg &Out) {
    auto *A = reinterpret_cast<PyArrayObject *>(Object.ptr());
    const kjit_dtype *Element = findNumbers(Object);
    if (!Element || !PyArray_NDIM(A))
      return false;
    Out = shaped(A, *Element);
    return true;
  }

  //===--------------------------------------------------------------------===//
  // For the readers
  //===--------------------------------------------------------------------===//

  /// Aligned for any number, and not initialised.
  template <typename T> T *allocate(size_t Count) {
    size_t Bytes = (Count * sizeof(T) + 15) & ~size_t(15);
    if (Bytes > sizeof(Room) - Used)
      return static_cast<T *>(allocateBlock(Bytes));
    return reinterpret_cast<T *>(&Room[std::exchange(Used, Used + Bytes)]);
  }
  const char *save(std::string_view Text);
  /// A value of any size.
  kjit_arg value(const kjit_dtype &Type, const void *Bytes);
  /// Gives \p Elements a copy of this shape. \p Strides may be null, and are in
  /// units of so many bytes.
  NB_INLINE kjit_arg shaped(kjit_arg Elements, size_t Rank,
                            const int64_t *Extents, const int64_t *Strides,
                            int64_t Unit = 1) {
    // Another thread may reshape the array once the GIL is released.
    auto *Copy = allocate<int64_t>(2 * Rank);
    auto CopyAxis = [&](size_t Axis) {
      Copy[Axis] = Extents[Axis];
      Copy[Rank + Axis] = Strides ? Strides[Axis] * Unit : 0;
    };
    if (Rank == 1) [[likely]]
      CopyAxis(0);
    else
      for (size_t Axis = 0; Axis != Rank; ++Axis)
        CopyAxis(Axis);
    return kjit_arg_shaped(Elements, Rank, Copy,
                           Strides ? Copy + Rank : nullptr);
  }
  /// \p A, whose elements are of the type \p Element.
  NB_INLINE kjit_arg shaped(PyArrayObject *A, const kjit_dtype &Element) {
    return shaped(elementsOf(A, Element, 1), PyArray_NDIM(A), PyArray_DIMS(A),
                  PyArray_STRIDES(A));
  }
  /// kjit's type for the dtype \p Given, which must match if it is structured.
  kjit_dtype elementType(nb::handle Given, const Slot &For);

  /// For an object that a kjit_arg points into.
  void keep(nb::handle Object) { notes().Kept.push_back(nb::borrow(Object)); }
  /// All those so far.
  nb::list kept();
  kjit_arg hold(Array Memory) {
    return notes().Arrays.emplace_back(std::move(Memory)).asArg();
  }

  /// Where a CUDA kernel will run.
  Stream stream() const { return On ? On->stream() : Stream(); }
  /// An array's owner works on \p Theirs.
  void orderWith(Stream Theirs);
  /// \p Object, if it is bound, must be read again at each call. None stands
  /// for any array of CuPy's.
  void revisit(nb::handle Object, const Slot &For) {
    if (IsBinding)
      notes().Revisited.push_back(nb::make_tuple(Object, For.IsWritten));
  }

  /// What few calls have.
  struct Notes {
    std::vector<nb::object> Kept;
    std::vector<Array> Arrays;
    std::vector<std::unique_ptr<std::max_align_t[]>> Blocks;
    /// Arguments that a dict or tuple has given by name.
    std::vector<kjit_arg> Parts;
    /// The arrays inside lists, dicts and tuples, by their addresses.
    std::vector<std::pair<void *, nb::object>> Inner;
    /// Pairs of a kjit.Loan and the kjit.Type that it is for.
    std::vector<nb::object> Loans;
    /// Pairs too: those of loans, and others from revisit().
    std::vector<nb::object> Revisited;

    /// These are not in order with stream().
    std::vector<Stream> Streams;
    /// The queues of PyOpenCL's arrays that are not the call's own.
    std::vector<Queue> Queues;
    /// Both of those, once orderBefore() has ordered them.
    std::vector<Queue> Owners;
    /// The arrays' work that is not done yet.
    std::vector<Event> Events;
    /// PyOpenCL arrays that wait for the kernel only if they get an event of
    /// this queue.
    std::vector<std::pair<nb::object, Queue>> Unaware;
    /// An array's owner has no way to wait for the kernel.
    bool MustWait = false;

    /// What the call's allocator has given.
    struct Allocation {
      std::string Name;
      nb::object Memory;
      /// It has the very type and layout of the output.
      bool IsOutput;
    };
    std::vector<Allocation> Allocated;
  };
  Notes &notes() { return More ? *More : More.emplace(); }
  bool hasNotes() const { return More.has_value(); }

  /// Makes \p Q follow the Streams and Queues. It is called without the GIL.
  void orderBefore(const Queue &Q);
  /// Makes those follow \p Q, likewise.
  void orderAfter(const Queue &Q);

  const nb::handle Owner;
  const QueueObject *const On;
  bool IsBinding = false;
  /// Of PyOpenCL's arrays; see Dialect.
  bool MindsEvents = true;
  /// False if the arrays are for a kernel of another kind of device.
  bool TakesCUDA = true;
  /// CuPy's current stream has been noted.
  bool HasCuPy = false;
  /// The dtype of the last array, if its elements are not numbers.
  nb::object Structured;

private:
  NB_INLINE static kjit_arg elementsOf(PyArrayObject *A, kjit_dtype Element,
                                       size_t Count) {
    if (!PyArray_ISWRITEABLE(A))
      Element.flags |= KJIT_DTYPE_CONST;
    return kjit_arg_array(Element, PyArray_DATA(A), Count);
  }
  /// Null unless it is a numpy.ndarray of numbers.
  NB_INLINE static const kjit_dtype *findNumbers(nb::handle Object) {
    auto *A = reinterpret_cast<PyArrayObject *>(Object.ptr());
    return Py_TYPE(Object.ptr()) == NDArrayClass ? findNumber(PyArray_DESCR(A))
                                                 : nullptr;
  }
  void *allocateBlock(size_t Bytes);

  std::optional<Notes> More;
  size_t Used = 0;
  alignas(16) char Room[4096];
};

inline bool isArray(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_HOST_ARRAY || Arg.kind == KJIT_ARG_DEVICE_ARRAY ||
         Arg.kind == KJIT_ARG_ARRAY;
}

/// The host or device array behind a KJIT_ARG_ARRAY; any other argument itself.
inline kjit_arg layoutOf(const kjit_arg &Arg) {
  return Arg.kind == KJIT_ARG_ARRAY
             ? *kjit_array_layout(static_cast<kjit_array *>(Arg.value.pointer))
             : Arg;
}

} // namespace kjit::python

#endif // KJIT_PYTHON_FRAME_H
