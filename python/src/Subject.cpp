//===- Subject.cpp - A call that is measured, and not made ----------------===//

#include "Subject.h"
#include "Errors.h"
#include "Session.h"

#include <algorithm>

using namespace kjit;
using namespace kjit::python;

Subject::Subject(nb::handle Kernel, const nb::tuple &Args,
                 const nb::dict &Keywords)
    : K(nb::cast<const KernelObject &>(Kernel)) {
  if (!K.Table->On) {
    auto Own = std::make_shared<Parameters>(K.Handle, K.Bound);
    Own->IsOnCUDA = K.Handle.module().deviceName().starts_with("cuda");
    K.Table = std::move(Own);
  }
  nb::tuple Names(Keywords.keys());
  Kept.extend(Args);
  Kept.extend(Keywords.values());
  for (nb::handle Value : Kept)
    Values.push_back(Value.ptr());
  Kept.append(Kernel);
  Call = std::make_unique<Invocation>(
      Kernel, K, CallArguments{Values.data(), Args.size(), Names.ptr()},
      Invocation::ToExplain);
}

/// Null if nothing has that name, which the library will say.
Type Subject::typeOf(const char *Name) const {
  if (std::string_view(Name) == "return") {
    Type Result = K.Table->Result;
    return Result.isReference() ? Result.element() : Result;
  }
  if (const kjit_type *Found = nullptr;
      kjit_kernel_find_type(kernel(), Name, &Found) == KJIT_OK)
    return Type(Found);
  const kjit_global *Variable = nullptr;
  kjit_module_find_global(kjit_kernel_module(kernel()), Name, &Variable);
  return Type(kjit_global_type(Variable));
}

std::vector<kjit_arg> Subject::readNamed(const nb::dict &Given,
                                         const char *Verb) {
  Frame &F = Call->frame();
  std::vector<kjit_arg> Args;
  for (auto [Key, Value] : Given) {
    const char *Name = F.save(toCString(toString(Key)));
    Kept.append(Value);
    try {
      Args.push_back(kjit_arg_named(
          Name, F.read(Value, {typeOf(Name), /*IsWritten=*/false})));
    } catch (const Error &E) {
      throw Error(E.status(), "cannot " + std::string(Verb) + " '" + Name +
                                  "': " + E.what());
    }
  }
  return Args;
}

void Subject::waitForOwners() {
  Frame::Notes &Notes = Call->frame().notes();
  std::vector<Queue> Queues = Notes.Queues;
  std::vector<Event> Events = Notes.Events;
  if (K.Table->IsOnCUDA && !Notes.Streams.empty()) {
    Device On = K.Table->On
                    ? K.Table->On
                    : openDevice(std::string(K.Handle.module().deviceName()));
    for (Stream Theirs : Notes.Streams)
      Queues.push_back(Queue::wrap(On, Theirs.Handle));
  }
  if (K.Settings.Events)
    for (nb::handle Before : K.Settings.Events)
      Events.push_back(nb::inst_ptr<EventObject>(Before)->Handle);
  withoutGIL([&] {
    std::ranges::for_each(Queues, &Queue::finish);
    std::ranges::for_each(Events, &Event::wait);
  });
}

void Subject::perform(std::span<Subject *const> All,
                      const std::function<kjit_status()> &Work) {
  Invocation &First = *All.front()->Call;
  for (Subject *Each : All) {
    Each->waitForOwners();
    if (Each != All.front())
      std::ranges::copy(Each->Call->frame().notes().Loans,
                        std::back_inserter(First.frame().notes().Loans));
  }
  First.perform(
      [&](const kjit_arg *, size_t, const kjit_launch *) { return Work(); });
}
