//===- Loans.h - Memory that is acquired for one call -----------*- C++ -*-===//
#ifndef KJIT_LIB_INVOKE_LOANS_H
#define KJIT_LIB_INVOKE_LOANS_H

#include "Backend/DeviceContext.h"
#include "Signature/Type.h"
#include "kjit/c/loan.h"
#include "llvm/ADT/SmallVector.h"

namespace kjit {

struct Call;

/// Whether a \p Pointer on \p Device takes the object of the valid \p Loan
/// itself, rather than its memory.
bool takesObject(const DeviceContext &Device, const Type &Pointer,
                 const kjit_arg &Loan);

/// What a call has acquired: each object once, in the order of the parameters.
class Leases {
public:
  /// Finds the loans among the arguments, and acquires nothing yet.
  explicit Leases(Call &C);
  Leases(const Leases &) = delete;
  /// Releases what is left, as when an exception leaves a kernel.
  ~Leases();

  llvm::Error acquire();
  /// Goes on after a failure, and gives the first.
  llvm::Error release();

  // \p Loan is one of the call's arguments.
  /// Null if it has not been acquired, since binding will refuse it.
  const kjit_arg *memoryOf(const kjit_arg &Loan) const;
  /// Null if its memory is on the host, or it does not say.
  DeviceContext *deviceOf(const kjit_arg &Loan) const;

  /// Adds the queues on which the lenders work with device memory.
  void listQueues(DeviceContext &Device,
                  llvm::SmallVectorImpl<Queue *> &Queues) const;

private:
  struct Entry {
    kjit_loan Loan;
    /// Where it is first passed.
    std::string Name;
    kjit_lease Lease;
  };

  void collect(const kjit_arg &Arg, const Type &T, kjit_direction Direction,
               const llvm::Twine &Name);
  const Entry *find(const kjit_arg &Loan) const;
  llvm::Error checkAcquired(const Entry &E) const;

  Call &C;
  llvm::SmallVector<Entry, 4> Entries;
  size_t NumAcquired = 0;
};

/// A quick test, once the arguments are assigned.
bool mayHaveLoans(const Call &C);

/// Does \p Body with the loans of \p C acquired, and then releases them.
llvm::Error withLoans(Call &C, llvm::function_ref<llvm::Error()> Body);

} // namespace kjit

#endif // KJIT_LIB_INVOKE_LOANS_H
