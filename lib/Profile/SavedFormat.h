// The members of each line of a saved profile, listed once for both reading and
// writing. docs/saved-profile.md describes them. Released files must stay
// readable: add members, and never rename one or change what it means.
//
// An IO has field(Name, Member), for a member that may be left out when it has
// its default, and required(Name, Member). In a tuple only the order counts.
#pragma once

#include "Profile/Dimensions.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace llperf::saved {

constexpr std::string_view HeaderType = "llperf-profile";
constexpr int Version = 1;

// Members that are written otherwise than their types would be.
struct HexNumber {
  uint64_t &Value;
};
struct HexBytes {
  std::string &Value;
};

constexpr std::array ObjectKinds = {
    "file", "vdso", "kernel", "kernel-module", "jit", "special", "unknown"};
constexpr std::array CpuModes = {"unknown",    "kernel",       "user",
                                 "hypervisor", "guest-kernel", "guest-user"};
constexpr std::array Reasons = {"no",
                                "no-mapping",
                                "no-file",
                                "file-not-found",
                                "file-replaced",
                                "file-unreadable",
                                "stripped",
                                "outside-segments",
                                "between-symbols",
                                "kernel-addresses-hidden",
                                "no-jit-symbol"};
constexpr std::array StackEnds = {"whole",
                                  "copy-too-small",
                                  "depth-limit",
                                  "junk",
                                  "missing-caller",
                                  "no-binary",
                                  "no-unwind-rules",
                                  "user-chain-lost",
                                  "branch-stack-full"};
constexpr std::array Languages = {"unknown",    "go",     "java",
                                  "javascript", "python", "dotnet"};
constexpr std::array Predictions = {"unknown", "predicted", "mispredicted"};
constexpr std::array WakeCauses = {"none",    "thread", "exit",   "interrupt",
                                   "outside", "unseen", "unknown"};
constexpr std::array InstructionSets = {"unknown", "x86",    "x86-64",
                                        "aarch64", "arm",    "thumb",
                                        "riscv32", "riscv64"};

constexpr const auto &namesOf(ObjectKind) { return ObjectKinds; }
constexpr const auto &namesOf(Language) { return Languages; }
constexpr const auto &namesOf(CpuMode) { return CpuModes; }
constexpr const auto &namesOf(Unresolved) { return Reasons; }
constexpr const auto &namesOf(StackEnd) { return StackEnds; }
constexpr const auto &namesOf(Prediction) { return Predictions; }
constexpr const auto &namesOf(TaskState) { return TaskStateNames; }
constexpr const auto &namesOf(WakeCause) { return WakeCauses; }
constexpr const auto &namesOf(TimeMeasure) { return TimeMeasureNames; }
constexpr const auto &namesOf(InstructionSet) { return InstructionSets; }

/// A location with its frames, and a sample with its stack (both innermost
/// first) and all else that has no line of its own.
struct FramedLocation : Location {
  std::vector<Frame> Frames;
};
struct StackedSample {
  SampleContext Context;
  Weight Cost;
  std::vector<LocationId> Stack;
  /// Each input's part: its number, its samples and, unless those have the mean
  /// period, their period. Hosts that ran the same stack thus share one line.
  std::vector<std::vector<uint64_t>> Inputs;
  std::string Trace;
  std::vector<FieldValue> Fields;
  DataAccess Touched;
};

/// A part's period where Inputs gives none.
inline uint64_t periodAtMean(uint64_t Samples, const Weight &Whole) {
  return Whole.Samples == 0 ? 0 : Whole.Period / Whole.Samples * Samples;
}

/// Small and numerous, so written as arrays.
template <typename T>
constexpr bool IsTuple =
    llvm::is_one_of<T, Frame, EventField, FieldValue, CodeLine, CodeRow,
                    CodeReference, CodeTarget, MappedRange, Interval>::value;
template <typename A, typename B>
constexpr bool IsTuple<std::pair<A, B>> = true;

template <typename IO, typename A, typename B>
void members(IO &Line, std::pair<A, B> &Row) {
  Line.required("name", Row.first);
  Line.required("value", Row.second);
}

template <typename IO> void members(IO &Line, Interval &Row) {
  Line.required("start", Row.Start);
  Line.required("end", Row.End);
}

template <typename IO> void members(IO &Line, RecordingInfo &Row) {
  Line.field("path", Row.Path);
  Line.field("merged_from", Row.MergedFrom);
  Line.field("header", Row.Header);
  Line.field("records", Row.RecordCounts);
  Line.field("date", Row.Time.Date);
  Line.field("duration", Row.Time.Duration);
  Line.field("selected", Row.Time.Selected);
  Line.field("warnings", Row.Warnings);
}

template <typename IO> void members(IO &Line, EventField &Row) {
  Line.required("name", Row.Name);
  Line.field("is_number", Row.IsNumber);
}

template <typename IO> void members(IO &Line, FieldValue &Row) {
  Line.required("name", Row.Name);
  Line.required("text", Row.Text);
  Line.field("number", Row.Number);
  Line.field("raw", Row.Raw);
}

template <typename IO> void members(IO &Line, Event &Row) {
  Line.required("name", Row.Name);
  Line.required("leader", Row.GroupLeader.Index);
  Line.field("group", Row.GroupName);
  Line.field("has_stacks", Row.HasCallChains);
  Line.field("has_branches", Row.HasBranches);
  Line.field("has_cpu", Row.HasCpu);
  Line.field("has_time", Row.HasTime);
  Line.field("has_cgroup", Row.HasCgroup);
  Line.field("has_data_address", Row.HasDataAddress);
  Line.field("has_data_source", Row.HasDataSource);
  Line.field("has_latency", Row.HasLatency);
  Line.field("stack_copy_size", Row.StackCopySize);
  Line.field("chain_limit", Row.ChainLimit);
  Line.field("fields", Row.Fields);
  Line.field("format_problem", Row.FormatProblem);
  Line.field("measure", Row.Measured);
  Line.field("has_wakers", Row.HasWakers);
  if (Row.Measured != TimeMeasure::None)
    Line.field("sample_interval", Row.SampleInterval);
  Line.field("tracking", Row.IsTracking);
  Line.field("recorded", Row.RecordedSamples);
  Line.field("lost", Row.LostSamples);
}

template <typename IO> void members(IO &Line, Thread &Row) {
  Line.required("pid", Row.Pid);
  Line.required("tid", Row.Tid);
  Line.required("comm", Row.Comm);
  Line.field("last_comm", Row.LastComm);
  Line.field("process_comm", Row.ProcessComm);
}

template <typename IO> void members(IO &Line, FileFault &Row) {
  Line.required("path", Row.Path);
  Line.required("why", Row.Why);
}

template <typename IO> void members(IO &Line, MappedRange &Row) {
  Line.required("address", Row.Start);
  Line.required("size", Row.Size);
  Line.required("offset", Row.Offset);
}

template <typename IO> void members(IO &Line, MappedObject &Row) {
  Line.required("kind", Row.Kind);
  Line.required("name", Row.Name);
  Line.required("path", Row.Path);
  Line.field("build_id", Row.Id);
  Line.field("build_id_from_file", Row.IdIsFromFile);
  Line.field("device_major", Row.DeviceMajor);
  Line.field("device_minor", Row.DeviceMinor);
  Line.field("inode", Row.Inode);
  Line.field("language", Row.Runs);
  Line.field("code_mappings", Row.CodeMappings);
  Line.field("reference", Row.ReferenceAddress);
  Line.field("reference_symbol", Row.ReferenceSymbol);
  if (Row.isInKernel() || Row.Kind == ObjectKind::Vdso)
    Line.field("kernel_release", Row.KernelRelease);
  Line.field("kernel_build_id", Row.KernelId);
  Line.field("kernel_reference", Row.KernelAddress);
  Line.field("kernel_reference_symbol", Row.KernelSymbol);
  Line.field("code_from", Row.Sources.Code);
  Line.field("symbols_from", Row.Sources.Symbols);
  Line.field("dwarf_from", Row.Sources.Dwarf);
  Line.field("refused", Row.Sources.Faults);
  Line.field("name_remedy", Row.Sources.NameRemedy);
  Line.field("line_remedy", Row.Sources.LineRemedy);
  Line.field("replaced", Row.Sources.Replacement);
  Line.field("changed", Row.Sources.Change);
  Line.field("damaged_symbols", Row.Sources.HasDamagedSymbols);
  Line.field("warnings", Row.Sources.Warnings);
}

template <typename IO> void members(IO &Line, std::string &Row) {
  Line.required("text", Row);
}

template <typename IO> void members(IO &Line, SourceFile &Row) {
  Line.required("path", Row.Path);
  Line.field("md5", Row.Checksum);
  Line.field("text", Row.Text);
}

template <typename IO> void members(IO &Line, CodeLine &Row) {
  Line.field("caller", Row.Caller);
  Line.field("function", Row.Function);
  Line.field("source", Row.File);
  Line.field("line", Row.Line);
}

template <typename IO> void members(IO &Line, CodeRow &Row) {
  Line.required("offset", Row.Offset);
  Line.field("line", Row.Line);
}

template <typename IO> void members(IO &Line, CodeReference &Row) {
  Line.required("offset", Row.Offset);
  Line.required("name", Row.Name);
  Line.field("addend", Row.Addend);
}

template <typename IO> void members(IO &Line, CodeTarget &Row) {
  Line.required("address", Row.Start);
  Line.required("size", Row.Size);
  Line.required("name", Row.Name);
}

template <typename IO> void members(IO &Line, CodePart &Row) {
  Line.required("name", Row.Name);
  Line.required("address", Row.Start);
  Line.required("size", Row.Size);
  Line.required("bytes", HexBytes{Row.Bytes});
  Line.field("rows", Row.Rows);
  Line.field("references", Row.References);
}

template <typename IO> void members(IO &Line, FunctionCode &Row) {
  Line.required("machine", Row.Machine);
  Line.required("parts", Row.Parts);
  Line.field("lines", Row.Lines);
  Line.field("targets", Row.Targets);
}

template <typename IO> void members(IO &Line, Symbol &Row) {
  Line.required("name", Row.Name);
  Line.required("object", Row.Object);
  Line.required("address", Row.Start);
  Line.required("size", Row.Size);
  Line.field("code", Row.Code);
}

template <typename IO> void members(IO &Line, Frame &Row) {
  Line.field("function", Row.Function);
  Line.field("file", Row.File);
  Line.field("line", Row.Line);
  Line.field("column", Row.Column);
}

template <typename IO> void members(IO &Line, FramedLocation &Row) {
  Line.required("object", Row.Object);
  Line.required("mode", Row.Mode);
  Line.required("position", HexNumber{Row.Position});
  Line.required("address", Row.Address);
  Line.field("return", Row.IsReturnAddress);
  Line.field("data", Row.IsData);
  Line.field("symbol", Row.Function);
  Line.field("unresolved", Row.Reason);
  Line.field("doubtful", Row.IsDoubtful);
  Line.field("frames", Row.Frames);
}

template <typename IO> void members(IO &Line, StackedSample &Row) {
  Line.required("event", Row.Context.Event);
  Line.required("thread", Row.Context.Thread);
  Line.required("stack", Row.Stack);
  forEachDimension([&](auto Member, auto, auto SavedAs) {
    if constexpr (!std::is_null_pointer_v<decltype(SavedAs)>)
      Line.field(SavedAs, Row.Context.*Member, SampleContext().*Member);
  });
  Line.field("trace", Row.Trace);
  Line.field("fields", Row.Fields);
  Line.field("data_object", Row.Touched.Mapping);
  Line.field("data_location", Row.Touched.Variable);
  Line.field("data_address", Row.Touched.Address);
  Line.field("data_in_kernel", Row.Touched.InKernel);
  Line.field("data_source", Row.Touched.Source);
  Line.field("latency", Row.Touched.Latency);
  Line.required("samples", Row.Cost.Samples);
  Line.required("period", Row.Cost.Period);
  Line.field("inputs", Row.Inputs);
}

/// Visits the tables that are saved as they are, each before any that refers to
/// it. Locations and samples follow.
template <typename P, typename Visitor>
void plainTables(P &Data, Visitor Visit) {
  Visit("event", Data.Events);
  Visit("thread", Data.Threads);
  Visit("object", Data.Objects);
  Visit("string", Data.Strings);
  Visit("source", Data.Sources);
  Visit("code", Data.Code);
  Visit("symbol", Data.Symbols);
}

} // namespace llperf::saved
