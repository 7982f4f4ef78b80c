// Nodes are titled in the words of AMD's runtime, for the scripts that search such files.
#include "hip/graph/dot.h"

namespace drywave::hip {
namespace {

enum Detail : uint16_t {
  Everything = 1 << 0,
  Kernels = 1 << 2,
  Copies = 1 << 3,
  Fills = 1 << 4,
  HostCalls = 1 << 5,
  Events = 1 << 6,
  KernelAttributes = 1 << 9,
  Addresses = 1 << 10,
};

std::string sizeOf(Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }
std::string sizeOf(Extent size) { return fmt::format("{} x {} x {} bytes", size.width, size.height, size.depth); }

class Printer {
public:
  Printer(const Allocations& allocations, unsigned flags) : allocations_(allocations), flags_(flags) {}

  std::string print(const Graph& graph, const std::string& indent) {
    std::string text = fmt::format("{}subgraph cluster_{} {{\n", indent, clusters_++);
    for (const Node* node : graph.nodes()) {
      text += fmt::format("{}  node{} [label={:?}]\n", indent, node->id, label(*node));
      if (const auto* child = std::get_if<ChildGraph>(&node->work))
        text += print(*child->graph, indent + "  ");
    }
    for (const Node* node : graph.nodes())
      for (const Node* dependent : node->dependents)
        text += fmt::format("{}  node{} -> node{}\n", indent, node->id, dependent->id);
    return text + indent + "}\n";
  }

private:
  template <typename... Values>
  std::string line(Detail detail, fmt::format_string<const Values&...> format, const Values&... values) const {
    return (flags_ & (detail | Everything)) != 0 ? '\n' + fmt::format(format, values...) : "";
  }

  std::string label(const Node& node) const {
    std::string text = std::visit([&](const auto& work) { return label(work); }, node.work);
    if (const auto* kernel = std::get_if<KernelLaunch>(&node.work))
      text += line(KernelAttributes, "cooperative: {}, priority: {}", kernel->launch.cooperative, node.hints.priority);
    return text + line(Addresses, "handle {}", static_cast<const void*>(&node));
  }

  std::string label(const KernelLaunch& kernel) const {
    const device::Launch& launch = kernel.launch;
    return "KERNEL\n" + object::demangle(launch.kernel->name) +
           line(Kernels, "grid {}, block {}, {} shared bytes", sizeOf(launch.workgroups()), sizeOf(launch.block),
                launch.dynamicLdsBytes);
  }

  char sideOf(const Box& box) const {
    const std::optional<Buffer> buffer = allocations_.find(box.start);
    return !buffer || buffer->isOnHost() ? 'H' : buffer->name == Buffer::arrayName ? 'A' : 'D';
  }

  std::string label(const Copy& copy) const {
    return fmt::format("MEMCPY\n{}to{}", sideOf(copy.from), sideOf(copy.to)) +
           line(Copies, "{} from {} to {}", sizeOf(copy.extent), copy.from.start, copy.to.start);
  }

  std::string label(const Fill& fill) const {
    return "MEMSET" + line(Fills, "{} at {} with {:#x}", sizeOf(fill.extent), fill.to.start, fill.value);
  }

  std::string label(const HostCall& call) const {
    return "HOST" + line(HostCalls, "function {}, data {}", reinterpret_cast<void*>(call.function), call.data);
  }

  std::string eventLine(const void* event) const { return line(Events, "event {}", event); }
  std::string label(const WaitForEvent& wait) const { return "EVENT_WAIT" + eventLine(wait.event.get()); }
  std::string label(const RecordEvent& record) const { return "EVENT_RECORD" + eventLine(record.event.get()); }

  std::string label(const Allocate& allocation) const {
    const Buffer& buffer = allocation.reservation->buffer();
    return "MEM_ALLOC" + line(Everything, "{} bytes at {}", buffer.size, buffer.pointer());
  }

  std::string label(const Free& free) const { return "MEM_FREE" + line(Everything, "at {}", free.address); }
  std::string label(const ChildGraph& /*child*/) const { return fmt::format("GRAPH\ncluster_{}", clusters_); }
  static std::string label(const NoWork& /*nothing*/) { return "EMPTY"; }
  static std::string label(const ValueBatch& /*batch*/) { return "BATCH_MEM_OP"; }

  const Allocations& allocations_;
  unsigned flags_;
  unsigned clusters_ = 0;
};

} // namespace

std::string describeAsDot(const Allocations& allocations, const Graph& graph, unsigned flags) {
  return "digraph dot {\n  node [shape=box]\n" + Printer(allocations, flags).print(graph, "  ") + "}\n";
}

} // namespace drywave::hip
