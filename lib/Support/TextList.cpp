#include "Support/TextList.h"

#include "Support/Lines.h"
#include "Support/Text.h"

#include "llvm/Support/FileSystem.h"

namespace llperf {
namespace {

constexpr size_t MostBytes = size_t{1} << 30, MostLines = 10'000'000;

llvm::Error checkLimits(size_t Bytes, size_t Lines) {
  if (Bytes > MostBytes)
    return makeError("it is larger than the limit of 1 GiB");
  if (Lines > MostLines)
    return makeError("it has more than the limit of 10 million lines");
  return llvm::Error::success();
}

class ListParser {
public:
  ListParser(const char *Form, EntryReader Add) : Form(Form), Add(Add) {}

  void addLines(std::string_view Text) {
    if (Lines == 0)
      Text = withoutByteOrderMark(Text);
    // Asking once spares each line of a clean list two searches.
    bool IsClean = !whyUnreadable(Text);
    while (!Text.empty()) {
      ++Lines;
      std::string_view Line = takeLine(Text);
      if (Line.size() <= LongestLine)
        Line = trimmed(Line);
      if (Line.empty())
        continue;
      if (const char *Why = IsClean ? nullptr : whyUnreadable(Line))
        skip(Why);
      else if (Add(Line))
        HasEntries = true;
      else
        skip(nullptr);
    }
  }

  size_t lines() const { return Lines; }

  llvm::Expected<std::string> finish() const {
    if (Skipped == 0)
      return "";
    std::string Cause = FirstCause ? std::string(": ") + FirstCause : "";
    if (!HasEntries)
      return makeError(std::string("it has no lines of ") + Form + Cause);
    return "skipped " + std::to_string(Skipped) +
           (Skipped == 1 ? " line that is not " : " lines that are not ") +
           Form + (Skipped == 1 ? " (line " : " (from line ") +
           std::to_string(FirstSkipped) + ")" + Cause;
  }

private:
  void skip(const char *Why) {
    if (Skipped++ == 0)
      FirstSkipped = Lines;
    if (!FirstCause)
      FirstCause = Why;
  }

  const char *Form;
  EntryReader Add;
  size_t Lines = 0, Skipped = 0, FirstSkipped = 0;
  const char *FirstCause = nullptr;
  bool HasEntries = false;
};

} // namespace

llvm::Expected<std::string> readList(std::string_view Text, const char *Form,
                                     EntryReader Add) {
  bool IsWorthCounting = Text.size() > MostLines && Text.size() <= MostBytes;
  if (llvm::Error Past = checkLimits(
          Text.size(), IsWorthCounting ? llvm::StringRef(Text).count('\n') : 0))
    return Past;
  ListParser List(Form, Add);
  List.addLines(Text);
  return List.finish();
}

llvm::Expected<std::string> readListFile(const std::string &Path,
                                         const char *Form, EntryReader Add,
                                         const std::atomic<bool> &Abandon) {
  namespace fs = llvm::sys::fs;
  llvm::Expected<fs::file_t> File = fs::openNativeFileForRead(Path);
  if (!File)
    return File.takeError();
  ListParser List(Form, Add);
  size_t Bytes = 0;
  llvm::Error Failure = readLines(*File, Batching::Small, [&](LineBatch Next) {
    if (Abandon)
      return makeError("it was not needed");
    List.addLines(Next.Lines);
    Bytes += Next.Overflow.size() + Next.Lines.size();
    return checkLimits(Bytes, List.lines());
  });
  std::ignore = fs::closeFile(*File);
  if (Failure)
    return Failure;
  return List.finish();
}

std::string_view takeWord(std::string_view &Line) {
  std::string_view Word = llvm::StringRef(Line).take_until(llvm::isSpace);
  Line = trimmed(Line.substr(Word.size()));
  return Word;
}

} // namespace llperf
