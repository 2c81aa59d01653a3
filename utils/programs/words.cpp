// The example of docs/first-profile.md: it counts words, more slowly than it
// needs to.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

using Words = std::vector<std::string>;

[[gnu::noinline]] static Words makeWords(int Count, int Distinct) {
  Words Made;
  for (int I = 0; I < Count; ++I)
    Made.push_back("word" + std::to_string(I * 7919L % Distinct));
  return Made;
}

[[gnu::noinline]] static size_t countWords(const Words &Text,
                                           const Words &Common) {
  std::map<std::string, int> Counts;
  for (const std::string &Word : Text) {
    if (std::find(Common.begin(), Common.end(), Word) != Common.end())
      continue;
    ++Counts[Word];
  }
  return Counts.size();
}

int main() {
  const Words Text = makeWords(1000000, 5000), Common = makeWords(300, 5000);
  std::printf("%zu\n", countWords(Text, Common));
}
