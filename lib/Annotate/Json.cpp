#include "Annotate/Output.h"
#include "Support/Numbers.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace llperf {
namespace {

class JsonWriter {
public:
  JsonWriter(llvm::raw_ostream &Out, const Annotations &All,
             const Profile &Data)
      : Out(Out), All(All), Data(Data) {}

  void write(const Annotation &Function) {
    Out << "\n {\"name\": " << name(Function.Name)
        << ", \"mangled\": " << jsonString(Function.Name)
        << ", \"dso\": " << jsonString(Data.Objects[Function.Object].Name)
        << ", \"inlined\": " << (Function.IsInlined ? "true" : "false");
    write(Function.Spent);
    Out << ",\n  \"loops\": [";
    llvm::ListSeparator Loops(","), Instructions(",");
    for (const Listing &Code : Function.Listings)
      for (const Loop &Cycle : Code.Loops) {
        Out << Loops << "\n   {\"address\": "
            << jsonString(hexText(Code.Instructions[Cycle.Head].Address))
            << ", \"instructions\": " << Cycle.Instructions;
        write(Cycle.Spent);
        Out << '}';
      }
    Out << "],\n  \"instructions\": [";
    for (const Listing &Code : Function.Listings)
      for (const Instruction &Row : Code.Instructions) {
        Out << Instructions;
        write(Function, Code, Row);
      }
    Out << "]}";
  }

private:
  std::string name(std::string_view Mangled) const {
    return jsonString(demangle(Mangled, All.Names));
  }

  void write(const Cost &Spent) {
    Out << ", \"samples\": " << Spent.Self.Samples
        << ", \"period\": " << Spent.Self.Period;
    if (Spent.Latency.Samples != 0)
      Out << ", \"latency\": " << unrounded(Spent.meanLatency());
    if (Spent.Calls.Samples != 0)
      Out << R"(, "calls": {"samples": )" << Spent.Calls.Samples
          << ", \"period\": " << Spent.Calls.Period << '}';
  }

  void write(const Costs &Spent) {
    write(Spent.front());
    if (Spent.size() == 1)
      return;
    Out << ", \"events\": [";
    llvm::ListSeparator Comma;
    for (const auto &[Event, Each] : llvm::zip(All.Events, Spent)) {
      Out << Comma << "{\"event\": " << jsonString(Data.Events[Event].Name);
      write(Each);
      Out << '}';
    }
    Out << ']';
  }

  void writePlace(const SourceLine &Line, const char *Prefix) {
    Out << ", \"" << Prefix << "file\": "
        << (Line.File ? jsonString(Data.Sources[Line.File].Path) : "null")
        << ", \"" << Prefix << "line\": " << Line.Line;
  }

  void write(const Annotation &Function, const Listing &Code,
             const Instruction &Row) {
    Out << "\n   {\"address\": " << jsonString(hexText(Row.Address))
        << ", \"offset\": " << static_cast<int64_t>(Row.Address - Code.Entry)
        << ", \"size\": " << Row.Size;
    if (Function.IsInlined || Function.Listings.size() > 1)
      Out << ", \"symbol\": " << jsonString(Code.Name);
    Out << ", \"text\": " << jsonString(Row.Text);
    write(Row.Spent);
    if (Row.Taken != 0)
      Out << ", \"taken\": " << Row.Taken
          << ", \"mispredicted\": " << Row.Mispredicted;
    const SourceLine *Line = &Function.Lines[Row.Line];
    writePlace(*Line, "");
    Out << ", \"inlined\": [";
    for (llvm::ListSeparator Comma; Line->Caller;) {
      Out << Comma << "{\"function\": "
          << (Line->Function ? name(Data.Strings[Line->Function]) : "null");
      Line = &Function.Lines[Line->Caller];
      writePlace(*Line, "call_");
      Out << '}';
    }
    Out << "]}";
  }

  llvm::raw_ostream &Out;
  const Annotations &All;
  const Profile &Data;
};

} // namespace

void writeAnnotationJson(llvm::raw_ostream &Out, const Annotations &All,
                         const Profile &Data) {
  Out << "{\"functions\": [";
  JsonWriter Writer(Out, All, Data);
  llvm::ListSeparator Comma(",");
  for (const Annotation &Function : All.Functions) {
    Out << Comma;
    Writer.write(Function);
  }
  if (!All.MissingFiles.empty())
    Out << "],\n\"missing_files\": [";
  llvm::ListSeparator Files(",");
  for (const MissingFile &File : All.MissingFiles)
    Out << Files
        << "\n {\"dso\": " << jsonString(Data.Objects[File.Object].Name)
        << ", \"reason\": " << jsonString(File.Reason)
        << ", \"period\": " << File.Periods.front() << '}';
  Out << "]}\n";
}

} // namespace llperf
