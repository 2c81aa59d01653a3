llperf_library(View
  SOURCES
    Addresses.cpp
    CallTree.cpp
    Chains.cpp
    Filter.cpp
    Gaps.cpp
    Histogram.cpp
    HistogramRows.cpp
    KeyTest.cpp
    KeyedView.cpp
    Options.cpp
    Plan.cpp
    RecordedKeys.cpp
    Totals.cpp
    Traces.cpp
    View.cpp
  USES Keys)
