// Something for the C++ compiler to chew on while callgrind records it.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

std::vector<std::string> by_length(const std::set<std::string> &words) {
  std::vector<std::string> sorted(words.begin(), words.end());
  std::sort(sorted.begin(), sorted.end(), [](auto &a, auto &b) { return a.size() < b.size(); });
  return sorted;
}
