// C++ names follow the Itanium ABI, https://itanium-cxx-abi.github.io/cxx-abi.
// `_Z1f3FooS_` is `f(Foo, Foo)`: `S_` repeats an earlier part, so the parser
// makes a tree with shared nodes, whose text can be exponentially long.
#include "Support/Demanglers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

#include <cxxabi.h>
#include <vector>

using llvm::StringRef;

namespace llperf {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

/// As LLVM's parser wants it. Most names need no more than the stack.
class NodeAllocator {
public:
  void reset() {}
  template <typename T, typename... Args> T *makeNode(Args &&...Parts) {
    return new (allocate(sizeof(T))) T(std::forward<Args>(Parts)...);
  }
  void *allocateNodeArray(size_t Count) {
    return allocate(Count * sizeof(Node *));
  }

private:
  void *allocate(size_t Size) {
    if (Size > First.size() - Used)
      return Later.Allocate(Size, alignof(Node));
    return First.data() + std::exchange(Used, Used + Size);
  }

  alignas(Node) std::array<char, 4096> First;
  size_t Used = 0;
  llvm::BumpPtrAllocator Later;
};

/// LLVM's parser recurses without a limit. This puts one on every cycle of its
/// grammar.
class Parser : public itanium::AbstractManglingParser<Parser, NodeAllocator> {
  using Base = AbstractManglingParser;

public:
  explicit Parser(StringRef Name) : Base(Name.begin(), Name.end()) {}

  // NOLINTBEGIN(bugprone-*): the base class calls these in place of its own.
#define LLPERF_LIMIT_DEPTH(Rule)                                               \
  template <typename... Args> Node *Rule(Args... Options) {                    \
    itanium::ScopedOverride<unsigned> Deeper(Depth, Depth + 1);                \
    return Depth > DeepestName ? nullptr : Base::Rule(Options...);             \
  }
  LLPERF_LIMIT_DEPTH(parseBracedExpr)
  LLPERF_LIMIT_DEPTH(parseEncoding)
  LLPERF_LIMIT_DEPTH(parseExpr)
  LLPERF_LIMIT_DEPTH(parseName)
  LLPERF_LIMIT_DEPTH(parseQualifiedType)
  LLPERF_LIMIT_DEPTH(parseTemplateArg)
  LLPERF_LIMIT_DEPTH(parseType)
#undef LLPERF_LIMIT_DEPTH

  /// This rule calls itself directly, once for each `Tp` or `Tt`.
  Node *parseTemplateParamDecl(TemplateParamList *List) {
    StringRef Rest(First, numLeft());
    itanium::ScopedOverride<unsigned> Deeper(
        Depth, Depth + 1 + Rest.count("Tp") + Rest.count("Tt"));
    return Depth > DeepestName ? nullptr : Base::parseTemplateParamDecl(List);
  }

  Node *parseSubstitution() {
    MetReference = true;
    return Base::parseSubstitution();
  }
  Node *parseTemplateParam() {
    MetReference = true;
    return Base::parseTemplateParam();
  }
  // NOLINTEND(bugprone-*)

  /// Without one, a tree is no larger or deeper than its name is long.
  bool metReference() const { return MetReference; }

private:
  bool MetReference = false;
  unsigned Depth = 0;
};

/// Walks a tree as printing would, into shared nodes again and again, until it
/// has counted LargestDemangledName: one for each node, and the bytes of names.
class SizeCheck {
public:
  bool passes(const Node *Root) {
    add(Root);
    return !isPastLimit();
  }

private:
  bool isPastLimit() const { return Size > LargestDemangledName; }
  void refuse() { Size = LargestDemangledName + 1; }

  void add(const Node *Part) {
    if (Depth == DeepestName)
      refuse();
    if (!Part || isPastLimit())
      return;
    ++Size;
    ++Depth;
    Part->visit([this](const auto *Exact) { addNode(*Exact); });
    --Depth;
  }
  void add(itanium::NodeArray Parts) {
    for (const Node *Part : Parts)
      add(Part);
  }
  void add(std::string_view Text) { Size += Text.size(); }
  /// Flags, qualifiers and the like.
  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add(T) {}

  template <typename T> void addNode(const T &Exact) {
    auto AddParts = [&] {
      Exact.match([this](auto... Parts) { (this->add(Parts), ...); });
    };
    if constexpr (std::is_same_v<T, itanium::ParameterPackExpansion> ||
                  std::is_same_v<T, itanium::SizeofParamPackExpr> ||
                  std::is_same_v<T, itanium::FoldExpr>) {
      // A fold's other operand belongs to any expansion around it.
      if (std::is_same_v<T, itanium::FoldExpr>)
        AddParts();
      // Printed once for each element of a pack inside it.
      itanium::ScopedOverride<size_t> Index(PackIndex, 0),
          Length(PackLength, 1);
      for (; PackIndex < PackLength && !isPastLimit(); ++PackIndex)
        AddParts();
    } else {
      AddParts();
    }
  }
  void addNode(const itanium::ParameterPack &Pack) {
    Pack.match([this](itanium::NodeArray Elements) {
      PackLength = std::max(PackLength, Elements.size());
      if (PackIndex < Elements.size())
        add(Elements[PackIndex]);
    });
  }
  void addNode(const itanium::ForwardTemplateReference &Reference) {
    if (Reference.Ref)
      add(Reference.Ref);
    else
      refuse();
  }

  size_t Size = 0;
  unsigned Depth = 0;
  size_t PackIndex = 0, PackLength = 1;
};

} // namespace

/// LLVM counts closures as 'lambda', 'lambda0', 'lambda1'; GNU as #1, #2, #3.
static std::string takeOrdinal(StringRef &Text) {
  unsigned Index = 0;
  unsigned Ordinal = Text.consumeInteger(10, Index) ? 1 : Index + 2;
  Text.consume_front("'");
  return "#" + std::to_string(Ordinal) + "}";
}

/// GNU's own demangler cannot leave out parameters, and knows fewer manglings.
static std::string inGnuSpelling(StringRef Text) {
  std::string Out;
  // What follows each parenthesis that is still open.
  std::vector<std::string> Closers;
  while (!Text.empty()) {
    if (Text.consume_front("'lambda")) {
      Out += "{lambda";
      std::string Ordinal = takeOrdinal(Text);
      size_t Parameters = std::min(Text.find('('), Text.size() - 1) + 1;
      Out += Text.take_front(Parameters);
      Text = Text.substr(Parameters);
      Closers.push_back(std::move(Ordinal));
      continue;
    }
    if (Text.consume_front("'unnamed")) {
      Out += "{unnamed type" + takeOrdinal(Text);
      continue;
    }
    char Next = Text.front();
    Text = Text.drop_front();
    if ((Next == '<' || Next == '>') && Out.ends_with(Next)) {
      bool IsShift = StringRef(Out).drop_back().ends_with("operator") &&
                     (Text.empty() ||
                      !(llvm::isAlnum(Text.front()) || Text.front() == '_'));
      if (!IsShift)
        Out += ' ';
    }
    Out += Next;
    if (Next == '(') {
      Closers.emplace_back();
    } else if (Next == ')' && !Closers.empty()) {
      Out += Closers.back();
      Closers.pop_back();
    }
  }
  return Out;
}

/// GNU's demangler shows no tree to measure. But a reference (`S3_`, `T_`) can
/// at most double a name, and an expansion repeat it for each byte of a pack.
static bool isSmallForGnu(StringRef Name) {
  double Size = Name.size();
  for (StringRef Before : llvm::split(Name, '_'))
    if (Before.take_back(4).find_first_of("ST") != StringRef::npos)
      Size *= 2;
  for (size_t Left = Name.count("Dp") + Name.count("sp"); Left; --Left)
    Size *= Name.size();
  return Size <= LargestDemangledName;
}

/// In a scope written as `sr1A1BE`, libstdc++ 12 loops for ever at a `C`, `D`
/// or `U` that starts no name.
static bool mayHangGnu(StringRef Name) {
  for (StringRef Rest = Name.split("sr").second; !Rest.empty();
       Rest = Rest.split("sr").second)
    if (!StringRef("DNST").contains(Rest.front()))
      return Rest.find_first_of("CDU") != StringRef::npos;
  return false;
}

/// LLVM rejects some dependent names in signatures, as GCC mangles them.
static std::optional<std::string> demangleAsGnu(StringRef Name) {
  if (!isSmallForGnu(Name) || mayHangGnu(Name))
    return std::nullopt;
  return takeText(
      abi::__cxa_demangle(Name.str().c_str(), nullptr, nullptr, nullptr));
}

std::optional<std::string> demangleCpp(StringRef Name, NameStyle Style,
                                       Spelling Manner) {
  Parser Reader(Name);
  const Node *Tree = Reader.parse(/*ParseParams=*/Style == NameStyle::Full);
  if (!Tree)
    return Manner == Spelling::Gnu ? demangleAsGnu(Name) : std::nullopt;
  if ((Reader.metReference() || Name.size() > DeepestName) &&
      !SizeCheck().passes(Tree))
    return std::nullopt;
  itanium::OutputBuffer Out;
  Tree->print(Out);
  Out += '\0';
  std::optional<std::string> Text = takeText(Out.getBuffer());
  return Manner == Spelling::Gnu ? inGnuSpelling(*Text) : Text;
}

} // namespace llperf
