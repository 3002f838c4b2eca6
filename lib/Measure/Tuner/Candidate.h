//===- Candidate.h - A request, and the device that it is for ---*- C++ -*-===//
#ifndef KJIT_LIB_MEASURE_TUNER_CANDIDATE_H
#define KJIT_LIB_MEASURE_TUNER_CANDIDATE_H

#include "API/Session.h"
#include "Measure/Tuner/Records.h"
#include "Support/Bytes.h"

namespace kjit::measure {

/// What a search and a look-up both start from. It refers to the caller's
/// strings.
struct Candidate {
  /// \p Kernel may be null.
  static llvm::Expected<Candidate> read(kjit_session &Session,
                                        const kjit_request &Request,
                                        const char *Kernel,
                                        llvm::ArrayRef<kjit_arg> Args);

  CompileOptions Options;
  Placement Where;
  /// With all its indices: "opencl:0:1".
  std::string Device;
  std::string Folder;
  /// It has no Setup.
  Subject Of;
};

/// Adds those of the variables \p Names that are set.
void describeVariables(ByteWriter &Out, llvm::ArrayRef<const char *> Names);

} // namespace kjit::measure

#endif // KJIT_LIB_MEASURE_TUNER_CANDIDATE_H
