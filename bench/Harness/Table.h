//===- Table.h - Speed-ups against their targets ----------------*- C++ -*-===//
#ifndef KJIT_BENCH_HARNESS_TABLE_H
#define KJIT_BENCH_HARNESS_TABLE_H

#include <cstdio>

namespace kjit::bench {

struct Row;

/// Prints the medians of the cases of \p R that ran, if any did, and whether
/// they meet its target.
void printRow(std::FILE *Out, const Row &R);

} // namespace kjit::bench

#endif // KJIT_BENCH_HARNESS_TABLE_H
