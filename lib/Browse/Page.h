// One of the browser's views. A page keeps its own cursor and folds, and asks
// the browser for anything else through what `press` returns.
#pragma once

#include "Browse/Screen.h"
#include "Browse/Workspace.h"

namespace llperf {

/// What a page is to show.
struct Scene {
  Workspace *Work = nullptr;
  Choices Chosen;
  std::shared_ptr<const ShownReport> Shown;

  /// Null when no event has samples.
  const Histogram *histogram() const {
    return Chosen.Table < Shown->Histograms.size()
               ? &Shown->Histograms[Chosen.Table]
               : nullptr;
  }
  /// What shares are of.
  uint64_t total() const { return histogram()->Totals.front().Period; }
  /// The period below which a branch stays closed when all are opened.
  uint64_t leastHeavy() const {
    return uint64_t(double(total()) * Shown->Plan.GraphThreshold / 100);
  }
  const std::string &symbolPart() const {
    return Chosen.Rows.Filters.SymbolPart;
  }
  /// Fails, saying what Asker lacks, unless there are samples, or stacks too.
  llvm::Error requireSamples() const;
  llvm::Error requireStacks(const std::string &Asker) const;
  /// The chosen filters, with the event where there are several.
  FilterSettings filters() const;
  /// The shown event, in a profile of the chosen measure.
  EventId eventIn(const Profile &Data) const;
  std::string command(const std::string &Program) const {
    return Work->command(Program, filters(), Chosen.Rows.Selection);
  }
};

/// What the cursor is on. Its members are null for what that does not tell.
struct Target {
  const Caption *Function = nullptr, *Object = nullptr;
  const Caption *Command = nullptr, *Thread = nullptr, *Process = nullptr;
};

class Page;

struct Reaction {
  bool IsTaken = true;
  /// The browser does these in order.
  bool Leaves = false;
  std::optional<Choices> Chooses;
  std::unique_ptr<Page> Opens;
  std::string Says;
};

class Page {
public:
  virtual ~Page() = default;

  /// Comes before anything else, and after each choice. A page that fails must
  /// stay as it was.
  virtual llvm::Error show(const Scene &Next) = 0;
  /// Comes before each `draw` and `press`. It scrolls to the cursor.
  virtual void layOut(Extent Room) = 0;
  /// A click's line counts from the page's top.
  virtual Reaction press(const Key &Pressed) = 0;
  virtual Screen draw() const = 0;

  virtual Target target() const { return {}; }
  /// What to say once, when it opens. It is terminal-safe.
  virtual std::string remark() const { return ""; }
  /// The keys that matter most here.
  virtual std::string hints() const = 0;
  /// What prints the same, without the browser.
  virtual std::string command() const = 0;
};

std::unique_ptr<Page> rowsPage();
std::unique_ptr<Page> callersPage(Caption Function);
std::unique_ptr<Page> flamePage();
/// A caption of the form Text is looked up as perf-annotate's -s would be, and
/// one with no name stands for the hottest function.
std::unique_ptr<Page> annotationPage(Caption Function);
std::unique_ptr<Page> timePage();
std::unique_ptr<Page> explanationPage();
std::unique_ptr<Page> helpPage();

} // namespace llperf
