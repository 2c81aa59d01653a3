// Symbol tables and JIT code, against models that look at every entry.
#include "Object/JitCode.h"
#include "Object/SymbolTable.h"
#include "Testing.h"

#include <algorithm>
#include <random>

using namespace llperf;

namespace {

template <typename... Fields> std::string pack(Fields... Values) {
  std::string Bytes;
  (Bytes.append(reinterpret_cast<const char *>(&Values), sizeof(Values)), ...);
  return Bytes;
}

struct Load {
  uint64_t Start, Size, Time;
  std::string Name, Code;
};

std::string jitdumpOf(const std::vector<Load> &Loads) {
  constexpr uint64_t Zero = 0;
  std::string Dump = pack(0x4A695444U, 1U, 40U, 0U, 0U, 0U, Zero, Zero);
  for (const Load &Next : Loads) {
    std::string Body = pack(Zero, Next.Start, Next.Start, Next.Size, Zero) +
                       Next.Name + '\0' + Next.Code;
    Dump += pack(0U, static_cast<uint32_t>(16 + Body.size()), Next.Time) + Body;
  }
  return Dump;
}

} // namespace

TEST_CASE("SymbolTable finds the covering symbol that starts last") {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    std::mt19937_64 Random(Seed);
    // The spread decides how many passes the sort makes.
    unsigned Shift = Seed % 55;
    SymbolTable::Contents Source;
    for (unsigned I = 0; I < 30; ++I)
      Source.Entries.push_back(
          SymbolEntry{LinkAddress((Random() % 200) << Shift),
                      (1 + (Random() % 30)) << Shift,
                      Source.keep(std::string(1 + I, 'f'))});
    std::vector<SymbolEntry> Model = Source.Entries;
    SymbolTable Table(std::move(Source));

    for (uint64_t Step = 0; Step < 240; ++Step) {
      LinkAddress Where(Step << Shift);
      // Later names are longer, so they win ties.
      const SymbolEntry *Wanted = nullptr;
      for (const SymbolEntry &Entry : Model)
        if (Entry.contains(Where) && (!Wanted || Entry.Start >= Wanted->Start))
          Wanted = &Entry;
      const SymbolEntry *Found = Table.find(Where);
      CAPTURE(Seed, Step);
      REQUIRE(std::string(Found ? Found->Name : "") ==
              (Wanted ? Wanted->Name : ""));
    }
  }
}

TEST_CASE("JitCode finds the last code loaded at an address by a time") {
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    std::mt19937_64 Random(Seed);
    std::vector<Load> Loads;
    for (uint64_t Time = 1; Time <= 30; ++Time) {
      // Small functions fall into several clusters, and large ones into one.
      uint64_t Start = Random() % 200, Size = Random() % (2 + Seed % 40);
      Loads.push_back({Start, Size, Time, "f" + std::to_string(Random() % 3),
                       std::string(Size, static_cast<char>(Time))});
    }
    std::vector<Load> Written = Loads;
    std::shuffle(Written.begin(), Written.end(), Random);
    JitCode Dump = valueOf(JitCode::fromDump(MappedFile(jitdumpOf(Written))));
    std::vector<JitCode::Question> Questions(200);
    for (JitCode::Question &Next : Questions)
      Next = {RuntimeAddress(Random() % 240), Random() % 32};
    std::vector<JitCode::Answer> Answers = Dump.find(Questions);

    for (size_t I = 0; I < Questions.size(); ++I) {
      const Load *Wanted = nullptr;
      bool WasReused = false;
      for (const Load &Next : Loads)
        if (Next.Time <= Questions[I].When &&
            Questions[I].Where.Value - Next.Start < Next.Size) {
          WasReused |= Wanted && Wanted->Name != Next.Name;
          Wanted = &Next;
        }
      const JitFunction *Found = Answers[I].Function;
      CAPTURE(Seed, I);
      REQUIRE(std::string(Found ? Found->Code : "") ==
              (Wanted ? Wanted->Code : ""));
      REQUIRE(Answers[I].WasReused == WasReused);
    }
  }
}
