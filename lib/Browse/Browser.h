// perf-browse without its terminal: keys go in, and screens come out.
#pragma once

#include "Browse/Page.h"

namespace llperf {

class Browser {
public:
  explicit Browser(Workspace &Work) { Now.Work = &Work; }

  /// Loads the rows. Call it first, and go on only if it succeeds.
  llvm::Error start(const Choices &First);
  /// Shows a page on top of the present one.
  llvm::Error open(std::unique_ptr<Page> Next);

  void resize(Extent NewRoom) { Room = NewRoom; }
  void press(const Key &Pressed);
  /// Exactly as large as the room.
  Screen draw();
  bool hasQuit() const { return Pages.empty(); }

private:
  struct OpenPage {
    std::unique_ptr<Page> Shown;
    /// Whether choices were made while another was on top.
    bool IsStale = false;
  };
  /// Text that is being typed.
  struct Prompt {
    /// Else it is of the sort keys.
    bool IsOfFilter;
    std::string Text;
    Choices Before;
  };

  Page &page() const { return *Pages.back().Shown; }
  void layOut();
  llvm::Error apply(const Choices &Next);
  llvm::Error choose(const Choices &Next);
  llvm::Error undo();
  void leave();
  llvm::Error react(Reaction Asked);
  llvm::Error openView(const Key &Pressed);
  llvm::Error pressAnywhere(const Key &Pressed);
  llvm::Error type(const Key &Pressed);
  ScreenLine titleLine() const;
  Screen statusLines() const;

  Scene Now;
  std::vector<Choices> Earlier;
  std::vector<OpenPage> Pages;
  std::optional<Prompt> Typing;
  /// Terminal-safe. It is shown until the next key.
  std::string Message;
  Extent Room;
};

} // namespace llperf
