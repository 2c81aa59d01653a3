#include "Index/IndexedFrames.h"
#include "Index/NamePages.h"
#include "Index/RowPages.h"

namespace llperf::index {
namespace {

using dwarf::Depth;

class FrameWriter {
public:
  FrameWriter(dwarf::DebugInfo &Source, IndexFileWriter &Out)
      : Source(Source), Out(Out), Names(Source, Out) {}

  void addRows(std::span<const LinkAddress> Changes, Workers Threads);
  void addVariables(std::span<const LinkAddress> Starts);
  void finish() {
    endPage();
    Names.finish();
  }

private:
  Position positionOf(const dwarf::Frame &Frame) {
    return {Names.number(Frame.File), Frame.Line, Frame.Column,
            Frame.Discriminator};
  }
  void addRow(LinkAddress Where, std::span<const dwarf::Frame> Frames,
              const Position &Nonzero);
  void endPage();

  dwarf::DebugInfo &Source;
  IndexFileWriter &Out;
  NamePageWriter Names;
  RowPageWriter Page;
  /// The frames of the last row, outermost first, and their functions.
  std::vector<NumberedFrame> Numbered;
  std::vector<const dwarf::Declaration *> Functions;
};

bool lacksLine(std::span<const dwarf::Frame> Frames) {
  return !Frames.empty() && Frames[0].Line == 0;
}

void FrameWriter::endPage() {
  RowPageWriter Full = std::exchange(Page, {});
  const uint64_t Key = Full.firstAddress();
  if (Full.rows() != 0)
    Out.addPage(IndexTable::Rows, Key, std::move(Full).take());
}

void FrameWriter::addRow(LinkAddress Where,
                         std::span<const dwarf::Frame> Frames,
                         const Position &Nonzero) {
  // A lookup decodes half a page. Smaller ones would compress worse.
  constexpr size_t RowsInPage = 1024;

  // Most rows are in the functions of the last one, and looking each up again
  // would take a sixth of all the time.
  Numbered.resize(Frames.size());
  Functions.resize(Frames.size());
  for (size_t Level = 0; Level < Frames.size(); ++Level) {
    const dwarf::Frame &Frame = Frames[Frames.size() - 1 - Level];
    NumberedFrame &Next = Numbered[Level];
    if (std::exchange(Functions[Level], Frame.Function) != Frame.Function)
      Next.Function = Names.number(Frame.Function);
    Next.Start = Frame.Start.Value;
    Next.At = positionOf(Frame);
  }
  Page.add(Where.Value, Numbered, Nonzero);
  if (Page.rows() == RowsInPage)
    endPage();
}

void FrameWriter::addRows(std::span<const LinkAddress> Changes,
                          Workers Threads) {
  const dwarf::FrameTable Frames =
      Source.lookup(Changes, Depth::Inlines, Threads);
  std::vector<LinkAddress> Lineless;
  for (size_t I = 0; I < Changes.size(); ++I)
    if (lacksLine(Frames[I]))
      Lineless.push_back(Changes[I]);
  const dwarf::FrameTable Nonzero =
      Source.lookup(Lineless, Depth::NonzeroLines, Threads);
  for (size_t I = 0, Next = 0; I < Changes.size() && !Out.isTooLarge(); ++I) {
    const std::span<const dwarf::Frame> StandIn =
        lacksLine(Frames[I]) ? Nonzero[Next++] : Frames[I].first(0);
    addRow(Changes[I], Frames[I],
           StandIn.empty() ? Position() : positionOf(StandIn[0]));
  }
}

void FrameWriter::addVariables(std::span<const LinkAddress> Starts) {
  constexpr size_t InPage = 512;

  for (size_t First = 0; First < Starts.size(); First += InPage) {
    ByteWriter Variables;
    LinkAddress Last = Starts[First];
    uint64_t LastNumber = 0;
    for (const LinkAddress Start :
         Starts.subspan(First, std::min(InPage, Starts.size() - First))) {
      const uint64_t Number = Names.number(Source.variableAt(Start));
      Variables.uleb(Start - std::exchange(Last, Start));
      Variables.sleb(Number - std::exchange(LastNumber, Number));
    }
    Out.addPage(IndexTable::Variables, Starts[First].Value,
                std::move(Variables.Bytes));
  }
}

} // namespace

void writeFrames(dwarf::DebugInfo &Source, Workers Threads,
                 IndexFileWriter &Out) {
  // So that only some of the frames are in memory at once.
  constexpr size_t AtOnce = 1 << 16;

  FrameWriter Writer(Source, Out);
  const std::vector<LinkAddress> Changes = Source.allChanges(Threads);
  for (size_t First = 0; First < Changes.size() && !Out.isTooLarge();
       First += AtOnce)
    Writer.addRows(std::span(Changes).subspan(
                       First, std::min(AtOnce, Changes.size() - First)),
                   Threads);
  Writer.addVariables(Source.allVariables(Threads));
  Writer.finish();
}

} // namespace llperf::index
