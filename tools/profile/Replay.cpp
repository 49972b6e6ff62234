//===- Replay.cpp - Scheduling a graph again ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Replay.h"

#include <optional>
#include <queue>

using namespace mlir::tpal;

namespace {
class Simulation {
public:
  Simulation(const RegionGraph &region, unsigned workers, Weights weights)
      : nodes(region.nodes), weights(weights), idle(workers - 1),
        states(nodes.size(), State::Offered) {}

  double run();

private:
  enum class State : uint8_t { Offered, TakenBack, Stolen, HalfDone };

  /// Returns the position that the worker at `node` goes on to, if any.
  std::optional<size_t> pass(const Node &node, size_t position);

  /// Sends a worker on to the next fork or join.
  void advance(double time, size_t position);
  void stealOffers(double time);

  const std::vector<Node> &nodes;
  Weights weights;
  unsigned idle;
  /// A fork goes by the position of its `Child`.
  std::vector<State> states;
  std::queue<size_t> offers;
  /// When each busy worker gets to which position, earliest first.
  using Arrival = std::pair<double, size_t>;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> arrivals;
};
} // namespace

void Simulation::advance(double time, size_t position) {
  for (; position < nodes.size(); ++position) {
    const Node &node = nodes[position];
    time += node.kind == Node::Kind::Fork ? weights.fork : node.cost;
    if (node.kind != Node::Kind::Strand)
      break;
  }
  arrivals.emplace(time, position);
}

std::optional<size_t> Simulation::pass(const Node &node, size_t position) {
  if (node.kind == Node::Kind::Fork) {
    offers.push(node.child);
    return position + 1;
  }
  State &state = states[node.child];
  if (state == State::Offered || state == State::TakenBack) {
    state = State::TakenBack;
    return position + 1;
  }
  if (state == State::HalfDone)
    return node.join + 1;
  state = State::HalfDone;
  return std::nullopt;
}

void Simulation::stealOffers(double time) {
  for (; idle != 0 && !offers.empty(); offers.pop()) {
    if (states[offers.front()] != State::Offered)
      continue;
    states[offers.front()] = State::Stolen;
    --idle;
    advance(time + weights.steal, offers.front() + 1);
  }
}

double Simulation::run() {
  advance(0, 0);
  while (arrivals.top().second != nodes.size()) {
    auto [time, position] = arrivals.top();
    arrivals.pop();
    if (std::optional<size_t> next = pass(nodes[position], position))
      advance(time, *next);
    else
      ++idle;
    stealOffers(time);
  }
  return arrivals.top().first;
}

double mlir::tpal::replay(const RegionGraph &region, unsigned workers,
                          Weights weights) {
  return Simulation(region, workers, weights).run();
}
