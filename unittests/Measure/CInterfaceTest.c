//===- CInterfaceTest.c - The benchmark and the tuner from C99 ------------===//

#include "kjit/kjit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool Holds, const char *Claim, int Line) {
  if (Holds)
    return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", Line, Claim,
          kjit_error_message());
  exit(1);
}

#define REQUIRE(Claim) require(Claim, #Claim, __LINE__)
#define SUCCEEDS(Call) REQUIRE((Call) == KJIT_OK)
#define IS_MISUSE(Call) REQUIRE((Call) == KJIT_ERROR_USAGE)

/// Makes \p Struct an older caller's: zeros up to \p Size, then other data.
static void cutShort(void *Struct, size_t Whole, size_t Size) {
  memset(Struct, 0xA5, Whole);
  memset(Struct, 0, Size);
  memcpy(Struct, &Size, sizeof Size);
}
#define OLDER(Type, Name, FirstUnknown)                                        \
  Type Name;                                                                   \
  cutShort(&(Name), sizeof(Name), offsetof(Type, FirstUnknown))

static const char Text[] = "void add(int n, double *y) {\n"
                           "  for (int i = 0; i < n; ++i) y[i] += STEP;\n"
                           "}\n";
static const kjit_source Source = {"add.c", Text, sizeof Text - 1};
static double Y[2] = {1, 2};
static kjit_arg Args[2];

static kjit_status runThrice(void *Seconds, kjit_timer *Timer) {
  REQUIRE(kjit_timer_bytes(Timer) == 2 * sizeof Y);
  IS_MISUSE(kjit_timer_run(Timer, 1, NULL));
  return kjit_timer_run(Timer, 3, Seconds);
}

static bool refuse(void *State, uint64_t Runs) { return State || !Runs; }

static void testReport(const kjit_report *Report) {
  OLDER(kjit_measurement, Row, batch);
  const uint64_t Untouched = Row.batch;
  SUCCEEDS(kjit_report_row(Report, 1, &Row));
  REQUIRE(!strcmp(Row.label, "add") && Row.num_samples == 3);
  REQUIRE(Row.batch == Untouched);

  char *JSON = NULL;
  kjit_report *Read = NULL, *Joined = NULL;
  kjit_comparison Change = {.struct_size = sizeof Change};
  size_t Found = 0;
  SUCCEEDS(kjit_report_format(Report, KJIT_FORMAT_JSON, &JSON));
  SUCCEEDS(kjit_report_parse(JSON, strlen(JSON), &Read));
  SUCCEEDS(kjit_report_compare(Report, 1, Read, 1, &Change));
  REQUIRE(fabs(Change.ratio - 1) < 1e-3);
  kjit_free(JSON);

  kjit_loop Loop = {.struct_size = sizeof Loop};
  const kjit_report *Parts[] = {Read, NULL};
  IS_MISUSE(kjit_report_row(Report, 2, &Row));
  IS_MISUSE(kjit_report_row(Report, 0, NULL));
  IS_MISUSE(kjit_report_row(NULL, 0, &Row));
  IS_MISUSE(kjit_report_loop(Report, 0, 0, &Loop));
  IS_MISUSE(kjit_report_compare(Report, 0, Read, 2, &Change));
  IS_MISUSE(kjit_report_compare(Report, 0, NULL, 0, &Change));
  IS_MISUSE(kjit_report_find_baseline(Report, 0, NULL, &Found));
  IS_MISUSE(kjit_report_format(Report, KJIT_FORMAT_T4, &JSON));
  IS_MISUSE(kjit_report_format(Report, KJIT_FORMAT_CSV, NULL));
  IS_MISUSE(kjit_report_join(Parts, 2, &Joined));
  IS_MISUSE(kjit_report_parse(NULL, 1, &Joined));
  REQUIRE(!Joined && !kjit_report_num_rows(NULL));
  kjit_report_release(Read);
  kjit_report_release(NULL);
}

static void testBenchmark(const kjit_kernel *Kernel) {
  OLDER(kjit_bench_case, Case, launch);
  Case.kernel = Kernel;
  Case.args = Args;
  Case.num_args = 2;
  OLDER(kjit_bench_options, Older, observer);
  Older.flags = KJIT_BENCH_TIME_ONLY;
  Older.max_seconds = 1e-3;
  Older.min_samples = Older.max_samples = 3;
  const kjit_bench_case *Cases[] = {&Case, &Case, NULL};
  kjit_report *Report = NULL;
  SUCCEEDS(kjit_benchmark(Cases, 2, &Older, &Report));
  testReport(Report);
  kjit_report_release(Report);

  struct {
    kjit_bench_options Known;
    void *Added[4];
  } Newer = {.Known = {.struct_size = sizeof Newer}};
  double Seconds = 0;
  SUCCEEDS(kjit_with_timer(&Case, &Newer.Known, runThrice, &Seconds));
  REQUIRE(Seconds > 0);
  Newer.Known.observer = refuse;
  IS_MISUSE(kjit_benchmark(Cases, 1, &Newer.Known, &Report));
  REQUIRE(Y[0] == 1 && Y[1] == 2);

  IS_MISUSE(kjit_benchmark(Cases, 3, NULL, &Report));
  IS_MISUSE(kjit_benchmark(Cases, 0, NULL, &Report));
  IS_MISUSE(kjit_benchmark(NULL, 1, NULL, &Report));
  IS_MISUSE(kjit_benchmark(Cases, 1, NULL, NULL));
  IS_MISUSE(kjit_with_timer(NULL, NULL, runThrice, NULL));
  IS_MISUSE(kjit_with_timer(&Case, NULL, NULL, NULL));
  IS_MISUSE(kjit_timer_run(NULL, 1, &Seconds));
  REQUIRE(isnan(kjit_timer_bytes(NULL)));
  Older.precision = NAN;
  IS_MISUSE(kjit_benchmark(Cases, 1, &Older, &Report));
  Case.args = NULL;
  IS_MISUSE(kjit_benchmark(Cases, 1, NULL, &Report));
  Case.kernel = NULL;
  IS_MISUSE(kjit_benchmark(Cases, 1, NULL, &Report));
}

static void testTuner(kjit_session *Session) {
  const char *Values[] = {"1", "2", NULL};
  kjit_tune_param Step = {"STEP", Values, 2};
  const kjit_request Request = {&Source, 1, NULL};
  OLDER(kjit_bench_options, Brief, precision);
  Brief.max_seconds = 1e-3;
  OLDER(kjit_tune_options, Options, expected);
  Options.params = &Step;
  Options.num_params = 1;
  Options.timeout = 100;
  Options.bench = &Brief;
  kjit_tuning *Tuning = NULL;
  SUCCEEDS(kjit_tune(Session, &Request, Args, 2, NULL, &Options, &Tuning));
  REQUIRE(kjit_tuning_num_variants(Tuning) == 2 && !kjit_tuning_best(Tuning));

  OLDER(kjit_variant, Variant, samples);
  const double *Untouched = Variant.samples;
  char *Table = NULL;
  SUCCEEDS(kjit_tuning_variant(Tuning, 1, &Variant));
  REQUIRE(Variant.status == KJIT_VARIANT_WRONG && isnan(Variant.median));
  REQUIRE(!strcmp(Variant.values[0], "2") && Variant.samples == Untouched);
  IS_MISUSE(kjit_tuning_variant(Tuning, 2, &Variant));
  IS_MISUSE(kjit_tuning_variant(NULL, 0, &Variant));
  IS_MISUSE(kjit_tuning_format(Tuning, KJIT_FORMAT_SWEEP_SVG, &Table));
  REQUIRE(kjit_tuning_best(NULL) == -1 && !kjit_tuning_num_variants(NULL));
  kjit_tuning_release(Tuning);

  IS_MISUSE(kjit_tune(NULL, &Request, Args, 2, NULL, &Options, &Tuning));
  IS_MISUSE(kjit_tune(Session, NULL, Args, 2, NULL, &Options, &Tuning));
  IS_MISUSE(kjit_tune(Session, &Request, NULL, 2, NULL, &Options, &Tuning));
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, NULL, &Tuning));
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, &Options, NULL));
  IS_MISUSE(kjit_tuning_find(Session, NULL, &Request, NULL, NULL, 0, &Tuning));
  IS_MISUSE(kjit_tuning_find(Session, "r", NULL, NULL, NULL, 0, &Tuning));
  kjit_launch Launch = {.struct_size = sizeof Launch, .num_wait_for = 1};
  REQUIRE(kjit_tune(Session, &Request, Args, 2, &Launch, &Options, &Tuning) ==
          KJIT_ERROR_ARGUMENT);
  REQUIRE(strstr(kjit_error_message(), "an event to wait for is null"));
  Launch = (kjit_launch){.struct_size = sizeof Launch, .flags = 1 << 20};
  REQUIRE(kjit_tune(Session, &Request, Args, 2, &Launch, &Options, &Tuning) ==
          KJIT_ERROR_ARGUMENT);
  REQUIRE(strstr(kjit_error_message(), "flags that this version of kjit"));
  Options.restrictions = &Values[2];
  Options.num_restrictions = 1;
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, &Options, &Tuning));
  Options.num_restrictions = 0;
  Step.num_values = 3;
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, &Options, &Tuning));
  Step = (kjit_tune_param){NULL, Values, 2};
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, &Options, &Tuning));
  Options.params = NULL;
  IS_MISUSE(kjit_tune(Session, &Request, Args, 2, NULL, &Options, &Tuning));
}

int main(void) {
  Args[0] = kjit_arg_int(2);
  Args[1] = kjit_arg_array(kjit_dtype_of(KJIT_TYPE_FLOAT, sizeof *Y), Y, 2);
  const char *const Flags[] = {"-DSTEP=1"};
  const kjit_compile_options Options = {
      .struct_size = sizeof Options, .flags = Flags, .num_flags = 1};
  kjit_session *Session = NULL;
  kjit_module *Module = NULL;
  kjit_kernel *Kernel = NULL;
  SUCCEEDS(kjit_session_create(NULL, &Session));
  SUCCEEDS(kjit_compile(Session, &Source, 1, &Options, &Module));
  SUCCEEDS(kjit_module_find_kernel(Module, "add", &Kernel));
  testBenchmark(Kernel);
  testTuner(Session);
  kjit_kernel_release(Kernel);
  kjit_module_release(Module);
  kjit_session_release(Session);
  return 0;
}
