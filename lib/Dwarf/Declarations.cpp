#include "Dwarf/Declarations.h"

#include "Dwarf/LineTable.h"
#include "Dwarf/ScopeSpelling.h"

namespace llperf::dwarf {

/// Real chains of references have three links. A damaged one can be a cycle.
static constexpr unsigned MostLinks = 16;
static constexpr size_t MostScopes = 64;

static void reportLongChain(const Unit &Holder) {
  Holder.file().reportLimit(SectionKind::Info, MostLinks,
                            "references from entry to entry");
}

/// Moves to the entry referred to, or returns false.
static bool follow(Reference Target, Unit *&Holder, Entry &Current) {
  if (!Target)
    return false;
  if (Target.File != &Holder->file() || Target.Offset < Holder->offset() ||
      Target.Offset >= Holder->endOffset()) {
    Holder = Target.File->unitAt(Target.Offset);
    if (!Holder) {
      Target.File->reportDamage(SectionKind::Info);
      return false;
    }
    Holder->prepare();
  }
  Current = Holder->entryAt(Target.Offset - Holder->offset());
  return bool(Current);
}

/// Fills Result from the entry and those that it refers to, nearest first.
static void fillDeclaration(Unit *Holder, Entry Current, Declaration &Result) {
  bool HasFile = false;
  for (unsigned Link = 0; Link <= MostLinks; ++Link) {
    Result.Owner = Holder;
    Result.EntryOffset = Current.Offset;
    if (Result.LinkageName.empty() && Current.has(Attr::LinkageName))
      Result.LinkageName =
          Holder->string(Holder->value(Current, Attr::LinkageName));
    if (Result.Name.empty() && Current.has(Attr::Name))
      Result.Name = Holder->string(Holder->value(Current, Attr::Name));
    if (!Result.Line)
      Result.Line = Holder->value(Current, Attr::DeclLine).Number;
    if (!HasFile && Current.has(Attr::DeclFile)) {
      HasFile = true;
      Value File = Holder->value(Current, Attr::DeclFile);
      Result.FileIsImplicit = File.Form == dw::DW_FORM_implicit_const;
      if (LineTable *Lines = Holder->lineTable())
        Result.File = Lines->file(File.Number);
    }
    Value Next = Holder->value(Current, Current.has(Attr::AbstractOrigin)
                                            ? Attr::AbstractOrigin
                                            : Attr::Specification);
    if (!follow(Holder->reference(Next), Holder, Current))
      return;
  }
  reportLongChain(*Holder);
}

const Declaration *DeclarationCache::of(const Entry &Concrete) {
  Reference Origin =
      Owner.reference(Owner.value(Concrete, Attr::AbstractOrigin));
  if (!Origin || Concrete.has(Attr::Name) || Concrete.has(Attr::LinkageName) ||
      Concrete.has(Attr::DeclFile) || Concrete.has(Attr::DeclLine))
    Origin = {&Owner.file(), Owner.offset() + Concrete.Offset};

  // The top bit stays clear, since DenseMap reserves the highest keys.
  uint64_t Key = (Origin.Offset << 2 >> 1) | (Origin.File != &Owner.file());
  const Declaration *&Known = ByOrigin[Key];
  if (Known)
    return Known;
  // Several at a time, since the arena takes a lock.
  if (Spare.empty())
    Spare = Owner.file().context().arena().make<Declaration>(16);
  Declaration &New = Spare.front();
  Spare = Spare.subspan(1);
  fillDeclaration(&Owner, Concrete, New);
  return Known = &New;
}

std::vector<Entry> ScopeNames::ancestors(const Unit &Holder, uint32_t Offset) {
  std::vector<Entry> Result;
  Entry Parent = Holder.root();
  while (Parent) {
    auto [Known, IsNew] = Children.try_emplace({&Holder, Parent.Offset});
    std::vector<std::pair<uint32_t, uint32_t>> &Spans = Known->second;
    for (uint32_t At = Parent.End; IsNew;) {
      Entry Child = Holder.entryAt(At);
      if (!Child)
        break;
      At = Holder.endOfTree(Child);
      if (Child.hasChildren())
        Spans.emplace_back(Child.Offset, At);
    }
    auto Around = std::ranges::upper_bound(
        Spans, Offset, {}, &std::pair<uint32_t, uint32_t>::second);
    if (Around == Spans.end() || Around->first >= Offset)
      break;
    if (Result.size() == MostScopes) {
      Holder.file().reportLimit(SectionKind::Info, MostScopes,
                                "scopes around a name");
      break;
    }
    Parent = Result.emplace_back(Holder.entryAt(Around->first));
  }
  return Result;
}

static bool hasScopedNames(const Unit &Holder) {
  // Units that dwz makes state no language.
  return !Holder.root() || !Holder.root().has(Attr::Language) ||
         hasScopedNames(Holder.value(Holder.root(), Attr::Language).Number);
}

static uint64_t columnOf(const Declaration &Type) {
  return Type.Owner
      ->value(Type.Owner->entryAt(Type.EntryOffset), Attr::DeclColumn)
      .Number;
}

std::string ScopeNames::qualify(const Declaration &Named,
                                unsigned LinksFollowed) {
  std::string Result(Named.Name);
  if (!Named.Owner || Result.empty() || !hasScopedNames(*Named.Owner))
    return Result;
  std::vector<Entry> Scopes = ancestors(*Named.Owner, Named.EntryOffset);
  for (const Entry &Scope : llvm::reverse(Scopes)) {
    dw::Tag Tag = Scope.tag();
    if (Tag == dw::DW_TAG_lexical_block)
      continue;
    Declaration Outer;
    fillDeclaration(Named.Owner, Scope, Outer);
    std::string MadeUp;
    if (Outer.Name.empty()) {
      if (Tag == dw::DW_TAG_subprogram)
        continue;
      Outer.Name = MadeUp = unnamedScope(Tag, Outer, columnOf(Outer), Result);
    }
    // A scope defined apart from its declaration takes that one's scopes.
    if (Outer.Owner != Named.Owner || Outer.EntryOffset != Scope.Offset) {
      if (LinksFollowed < MostLinks)
        return qualify(Outer, LinksFollowed + 1).append("::").append(Result);
      reportLongChain(*Named.Owner);
    }
    Result.insert(0, "::").insert(0, Outer.Name);
  }
  return Result;
}

} // namespace llperf::dwarf
