#include "hip/graph/graph.h"

#include <algorithm>
#include <deque>
#include <set>

namespace drywave::hip {
namespace {

struct GraphLock {
  std::recursive_mutex mutex;
};

std::atomic<uint64_t> nodesMade = 0;

void link(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

void unlink(Node& from, Node& to) {
  std::erase(from.dependents, &to);
  std::erase(to.dependencies, &from);
}

bool waits(const Node& node) {
  if (const auto* batch = std::get_if<ValueBatch>(&node.work))
    return std::ranges::any_of(batch->operations,
                               [](const Operation& each) { return std::holds_alternative<WaitForValue>(each); });
  return node.type() == NodeType::WaitForEvent;
}

} // namespace

std::unique_lock<std::recursive_mutex> lockGraphs() { return std::unique_lock(perProcess<GraphLock>().mutex); }

NodeType typeOf(const Work& work) {
  constexpr std::array later{NodeType::Allocate, NodeType::Free, NodeType::ValueBatch};
  constexpr size_t consecutive = std::variant_size_v<Work> - later.size();
  return work.index() < consecutive ? static_cast<NodeType>(work.index()) : later[work.index() - consecutive];
}

Node::Node(Graph& graph, Contents contents)
    : Live(this), Contents(std::move(contents)), graph(graph), id(++nodesMade) {}

std::vector<Node*> Graph::nodes() const {
  std::vector<Node*> nodes;
  nodes.reserve(nodes_.size());
  for (const auto& [id, node] : nodes_)
    nodes.push_back(node.get());
  return nodes;
}

/// A node that waits comes as late as it can, since it may be waiting for another branch of this graph.
std::vector<Node*> Graph::sorted() const {
  std::deque<Node*> ready, readyToWait;
  const auto admit = [&](Node* node) { (waits(*node) ? readyToWait : ready).push_back(node); };
  for (Node* node : nodes())
    if (node->dependencies.empty())
      admit(node);

  std::vector<Node*> order;
  std::unordered_map<const Node*, size_t> met;
  while (!ready.empty() || !readyToWait.empty()) {
    std::deque<Node*>& queue = ready.empty() ? readyToWait : ready;
    order.push_back(queue.front());
    queue.pop_front();
    for (Node* next : order.back()->dependents)
      if (++met[next] == next->dependencies.size())
        admit(next);
  }
  if (order.size() != nodes_.size())
    throw Refusal{Status::InvalidValue, "the graph's dependencies form a cycle"};
  return order;
}

bool Graph::managesMemory() const {
  return std::ranges::any_of(
      nodes(), [](const Node* node) { return node->type() == NodeType::Allocate || node->type() == NodeType::Free; });
}

Node& Graph::add(Contents contents, std::span<Node* const> dependencies) {
  std::set<const Node*> seen;
  for (const Node* dependency : dependencies)
    require(holds(dependency) && seen.insert(dependency).second);

  auto owned = std::make_unique<Node>(*this, std::move(contents));
  Node& node = *owned;
  nodes_.emplace(node.id, std::move(owned));
  for (Node* dependency : dependencies)
    link(*dependency, node);
  return node;
}

void Graph::remove(Node& node) {
  for (Node* dependency : node.dependencies)
    std::erase(dependency->dependents, &node);
  for (Node* dependent : node.dependents)
    std::erase(dependent->dependencies, &node);
  nodes_.erase(uint64_t{node.id});
}

void Graph::checkEdges(std::span<Node* const> from, std::span<Node* const> to, bool mustExist) const {
  std::set<std::pair<const Node*, const Node*>> seen;
  for (size_t i = 0; i < from.size(); ++i) {
    require(holds(from[i]) && holds(to[i]) && from[i] != to[i] && seen.emplace(from[i], to[i]).second);
    require((std::ranges::count(from[i]->dependents, to[i]) != 0) == mustExist);
  }
}

void Graph::connect(std::span<Node* const> from, std::span<Node* const> to) {
  checkEdges(from, to, false);
  for (size_t i = 0; i < from.size(); ++i)
    link(*from[i], *to[i]);
}

void Graph::disconnect(std::span<Node* const> from, std::span<Node* const> to) {
  checkEdges(from, to, true);
  for (size_t i = 0; i < from.size(); ++i)
    unlink(*from[i], *to[i]);
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  copy->userObjects = userObjects;
  std::unordered_map<const Node*, Node*> twins;
  for (const Node* node : nodes()) {
    Node& twin = copy->add({node->work, node->given}, {});
    twin.sourceId = node->id;
    twin.hints = node->hints;
    if (auto* child = std::get_if<ChildGraph>(&twin.work))
      child->graph = child->graph->clone();
    twins[node] = &twin;
  }
  for (const Node* node : nodes()) {
    Node* twin = twins[node];
    for (const Node* dependency : node->dependencies)
      twin->dependencies.push_back(twins[dependency]);
    for (const Node* dependent : node->dependents)
      twin->dependents.push_back(twins[dependent]);
  }
  return copy;
}

} // namespace drywave::hip
