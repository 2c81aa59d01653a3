#include "Support/Text.h"
#include "Annotate/Rows.h"
#include "Support/Color.h"
#include "Support/Diagnostics.h"
#include "Support/Fit.h"
#include "Support/Numbers.h"

#include "llvm/ADT/StringExtras.h"

namespace llperf {
namespace {

bool hasCode(const Annotation &Function) {
  return llvm::any_of(Function.Listings, [](const Listing &Code) {
    return llvm::any_of(Code.Instructions,
                        [](const Instruction &Row) { return Row.Size != 0; });
  });
}

const char *codeRemedy(const MappedObject &Object) {
  switch (Object.Kind) {
  case ObjectKind::Kernel:
    return "give the kernel's vmlinux with -k, install its debug package, or "
           "set DEBUGINFOD_URLS";
  case ObjectKind::Jit:
    return "have the runtime write a jitdump, and record with `perf record -k "
           "mono`";
  case ObjectKind::Special:
    return "no file holds it";
  default:
    return "give the binary that ran with --symfs DIR, or set DEBUGINFOD_URLS";
  }
}

llvm::raw_ostream &writeShare(llvm::raw_ostream &Out, uint64_t Period,
                              const Annotations &All, size_t Event,
                              const Profile &Data) {
  return Out << "  " << percentText(Period, All.Totals[Event].Period) << " of "
             << terminalSafe(Data.Events[All.Events[Event]].measure());
}

void writeHeading(llvm::raw_ostream &Out, const Annotations &All,
                  const Annotation &Function, const Profile &Data,
                  const TableStyle &Style) {
  constexpr size_t LeastName = 24;
  const std::string Where = (Function.IsInlined ? " (inlined)  in " : "  in ") +
                            terminalSafe(Data.Objects[Function.Object].Name);
  std::string Name = terminalSafe(demangle(Function.Name, All.Names));
  // Overloads would look alike.
  if (All.Names == NameStyle::Short &&
      llvm::any_of(All.Functions, [&](const Annotation &Other) {
        return Other.Name != Function.Name &&
               terminalSafe(demangle(Other.Name, All.Names)) == Name;
      }))
    Name = terminalSafe(demangle(Function.Name, NameStyle::Full));
  if (Style.Width != 0)
    Name = elide(Name, std::max<size_t>(Style.Width, Where.size() + LeastName) -
                           Where.size());
  Out << painted(Name, Color::Bold, Style.Color) << Where << '\n';

  for (size_t I = 0; I < All.Events.size(); ++I) {
    const Cost &Spent = Function.Spent[I];
    writeShare(Out, Spent.Self.Period, All, I, Data)
        << ", " << counted(Spent.Self.Samples, "sample");
    if (Spent.Calls.Samples != 0)
      Out << "; "
          << percentText(Function.Inclusive[I].Period, All.Totals[I].Period)
          << " with its calls";
    Out << '\n';
  }
}

void writeFunction(llvm::raw_ostream &Out, const Annotations &All,
                   const Annotation &Function, const Profile &Data,
                   const AnnotationStyle &Style) {
  writeHeading(Out, All, Function, Data, Style.Table);
  const CostTable Table(Data, All, Function, Style.Table);
  RowMaker Rows(Data, Function, All.Names, Table, Style);
  if (Function.hasLines())
    Table.print(Out << '\n', "", "Hottest lines", Rows.hottestLines());
  Rows.printCode(Out << '\n');
}

void writeMissingFile(llvm::raw_ostream &Out, const Annotations &All,
                      const MissingFile &File, const Profile &Data,
                      const TableStyle &Style) {
  Out << painted("[unknown]", Color::Bold, Style.Color) << "  in "
      << terminalSafe(Data.Objects[File.Object].Name) << '\n';
  for (size_t I = 0; I < All.Events.size(); ++I)
    writeShare(Out, File.Periods[I], All, I, Data) << '\n';
  Out << "  Not annotated: " << File.Cause << '\n';
}

} // namespace

std::vector<Subject> hottestWithCode(const SubjectFinder &Finder, size_t Count,
                                     const Profile &Data, Diagnostics &Diags) {
  std::set<ObjectId> Passed;
  std::vector<Subject> Found = Finder.hottestWithCode(Count, Passed);
  if (Found.empty())
    return Finder.hottest(Count);
  for (const ObjectId Which : Passed)
    Diags.warn(Data.Objects[Which].Name +
               ": its code was not found, so its functions are passed over; " +
               codeRemedy(Data.Objects[Which]));
  return Found;
}

void warnOfGaps(const Annotations &All, const Profile &Data,
                const AnnotationStyle &Style, Diagnostics &Diags) {
  // A missing header matters less than a function's own file.
  std::set<std::string> Own, Others;
  for (const Annotation &Function : All.Functions) {
    const MappedObject &Object = Data.Objects[Function.Object];
    const std::string &Remedy = Object.Sources.LineRemedy;
    if (!hasCode(Function))
      Diags.warn(Object.Name +
                 ": its code was not found, so only addresses are shown; " +
                 codeRemedy(Object));
    else if (!Function.hasLines() && Style.View != CodeView::Instructions)
      Diags.warn(Object.Name + ": no source lines are known" +
                 (Remedy.empty() ? " for " + demangle(Function.Name, All.Names)
                                 : "; " + Remedy));
    for (const SourceLine &Line : Function.Lines)
      if (Line.File && !Data.Sources[Line.File].Text &&
          llvm::any_of(Line.Spent, [](const Cost &Spent) {
            return Spent.Self.Samples + Spent.Calls.Samples != 0;
          }))
        (Line.Caller ? Others : Own).insert(Data.Sources[Line.File].Path);
  }
  Others.insert(Own.begin(), Own.end());
  if (Others.empty() || Style.View == CodeView::Instructions)
    return;
  Diags.warn(
      "cannot read the source file " + *(Own.empty() ? Others : Own).begin() +
      (Others.size() > 1 ? " and " + counted(Others.size() - 1, "other") : "") +
      "; if the source is elsewhere, give --source-map OLD=NEW");
}

void writeAnnotationText(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data, const AnnotationStyle &Style,
                         Diagnostics &Diags) {
  warnOfGaps(All, Data, Style, Diags);
  llvm::ListSeparator Gap("\n\n");
  auto Missing = All.MissingFiles.begin();
  const auto WriteMissingAbove = [&](double Share) {
    for (; Missing != All.MissingFiles.end() && Missing->Share > Share;
         ++Missing)
      writeMissingFile(Out << Gap, All, *Missing, Data, Style.Table);
  };
  for (const Annotation &Function : All.Functions) {
    WriteMissingAbove(Function.Share);
    writeFunction(Out << Gap, All, Function, Data, Style);
  }
  WriteMissingAbove(0);
}

} // namespace llperf
