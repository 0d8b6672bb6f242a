// Something for perf to record: C++ whose stacks are deep and mostly inlined. It runs for as many seconds as it is told.
#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace shop {

struct Order {
  std::string customer, item;
  double price;
};

std::string write_log(std::mt19937 &random) {
  std::uniform_int_distribution<int> pick(0, 999);
  std::ostringstream log;
  for (int line = 0; line < 500; line++)
    log << "customer" << pick(random) << " buys item" << pick(random) << " for " << pick(random) / 8.0 << '\n';
  return log.str();
}

std::vector<Order> parse(const std::string &log) {
  const std::regex pattern(R"((\w+) buys (\w+) for ([\d.]+))");
  std::vector<Order> orders;
  std::istringstream lines(log);
  std::smatch match;
  for (std::string line; std::getline(lines, line);)
    if (std::regex_match(line, match, pattern)) orders.push_back({match[1], match[2], std::stod(match[3])});
  return orders;
}

template <class Map> double best_total(const std::vector<Order> &orders, std::function<std::string(const Order &)> key) {
  Map groups;
  for (const auto &order : orders) groups[key(order)].push_back(std::make_shared<Order>(order));
  std::multiset<double> totals;
  for (auto &[name, group] : groups)
    totals.insert(std::accumulate(group.begin(), group.end(), 0.0, [](double sum, auto &order) { return sum + order->price; }));
  return *totals.rbegin();
}

double report(std::vector<Order> orders) {
  using Group = std::vector<std::shared_ptr<Order>>;
  std::stable_sort(orders.begin(), orders.end(), [](auto &a, auto &b) { return a.item < b.item; });
  std::sort(orders.begin(), orders.end(), [](auto &a, auto &b) { return a.customer < b.customer; });
  return best_total<std::map<std::string, Group>>(orders, &Order::customer) +
         best_total<std::unordered_map<std::string, Group>>(orders, &Order::item);
}

} // namespace shop

int main(int, char **arguments) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(std::stod(arguments[1]));
  std::mt19937 random(1);
  double sum = 0;
  while (std::chrono::steady_clock::now() < end) sum += shop::report(shop::parse(shop::write_log(random)));
  std::cout << sum << '\n';
}
