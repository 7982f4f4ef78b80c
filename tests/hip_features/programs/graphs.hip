#include "../../end_to_end/programs/expect.h"
#include "newer_calls.h"

#include <atomic>
#include <future>
#include <map>
#include <string>
#include <thread>

/// Each run appends a digit, so that a number tells what has run and in which order.
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__device__ int variable;

int* number;
hipStream_t stream, other;

hipGraph_t newGraph() {
  hipGraph_t graph;
  expect(hipGraphCreate(&graph, 0));
  return graph;
}

hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t executable;
  expect(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  return executable;
}

int run(hipGraphExec_t executable) {
  *number = 0;
  expect(hipGraphLaunch(executable, stream));
  expect(hipStreamSynchronize(stream));
  return *number;
}

int run(hipGraph_t graph) { return run(instantiate(graph)); }

struct Append {
  Append(int digit, int* to = number) : to(to), digit(digit) {}
  const hipKernelNodeParams* get() const { return &parameters; }

  int *to, digit;
  void* arguments[2] = {&to, &digit};
  hipKernelNodeParams parameters{{1}, nullptr, reinterpret_cast<void*>(append), {1}, arguments, 0};
};

hipGraphNode_t add(hipGraph_t graph, const Append& launch, hipGraphNode_t after = nullptr) {
  hipGraphNode_t node;
  expect(hipGraphAddKernelNode(&node, graph, &after, after != nullptr, launch.get()));
  return node;
}

hipGraph_t chain(std::initializer_list<int> digits) {
  hipGraph_t graph = newGraph();
  hipGraphNode_t last = nullptr;
  for (const int digit : digits)
    last = add(graph, digit, last);
  return graph;
}

size_t edgesOf(hipGraph_t graph) {
  size_t count = 0;
  expect(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

void edges() {
  hipGraph_t graph = newGraph();
  hipGraphNode_t a = add(graph, 1), b = add(graph, 2), c = add(graph, 3, b), foreign = add(newGraph(), 4);
  expect(hipGraphAddDependencies(graph, &c, &a, 1));
  expect(run(graph) == 231);

  // A list with one bad edge adds none.
  const hipGraphNode_t from[] = {b, foreign}, to[] = {a, a};
  expect(hipGraphAddDependencies(graph, from, to, 2), hipErrorInvalidValue);
  expect(hipGraphAddDependencies(graph, &c, &a, 1), hipErrorInvalidValue);
  expect(edgesOf(graph) == 2);

  hipGraphExec_t executable;
  expect(hipGraphAddDependencies(graph, &a, &b, 1));
  expect(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0), hipErrorInvalidValue);
  expect(hipGraphDestroyNode(c));
  expect(run(graph) == 12);

  hipGraphNode_t roots[2];
  size_t count = 2;
  expect(hipGraphGetRootNodes(graph, roots, &count));
  expect(count == 1 && roots[0] == a && roots[1] == nullptr);
  hipGraphNodeType type;
  expect(hipGraphNodeGetType(a, &type));
  expect(type == hipGraphNodeTypeKernel);
  expect(hipGraphDestroy(graph));
  expect(hipGraphNodeGetType(a, &type), hipErrorInvalidValue);
}

void transfers() {
  hipGraph_t graph = newGraph();
  hipGraphNode_t fill, copy, back, host;
  int* scratch;
  expect(hipMalloc(&scratch, sizeof(int)));
  const hipMemsetParams seven{scratch, 4, 1, 0, 7, 1};
  const hipHostNodeParams negate{[](void* data) { *static_cast<int*>(data) *= -1; }, number};
  expect(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &seven));
  expect(hipGraphAddMemcpyNodeToSymbol(&copy, graph, &fill, 1, &variable, scratch, 4, 0, hipMemcpyDeviceToDevice));
  expect(hipGraphAddMemcpyNodeFromSymbol(&back, graph, &copy, 1, number, &variable, 4, 0, hipMemcpyDefault));
  hipGraphNode_t kernel = add(graph, 5, back);
  expect(hipGraphAddHostNode(&host, graph, &kernel, 1, &negate));
  hipGraphExec_t executable = instantiate(graph);
  expect(run(executable) == -75);
  expect(hipGraphExecMemcpyNodeSetParamsToSymbol(executable, copy, &variable, scratch, 4, 0, hipMemcpyDeviceToHost),
         hipErrorInvalidValue);

  expect(hipGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, scratch, number, 5, hipMemcpyDefault), hipErrorInvalidValue);
  expect(printDot(graph, "graph.dot", 1));
  expect(hipFree(scratch));
  expect(hipGraphLaunch(executable, stream), hipErrorInvalidValue);
}

void copies() {
  hipGraph_t child = chain({2, 3}), graph = newGraph(), clone, embedded;
  hipGraphNode_t first = add(graph, 1), node, twin;
  expect(hipGraphAddChildGraphNode(&node, graph, &first, 1, child));
  add(graph, 4, node);
  expect(hipGraphDestroy(child));
  expect(hipGraphClone(&clone, graph));

  expect(hipGraphNodeFindInClone(&twin, first, clone));
  expect(hipGraphKernelNodeSetParams(twin, Append(9).get()));
  expect(hipGraphChildGraphNodeGetGraph(node, &embedded));
  hipGraphNode_t inner[2];
  size_t count = 2;
  expect(hipGraphGetNodes(embedded, inner, &count));
  add(embedded, 7, inner[1]);
  expect(run(graph) == 12374 && run(clone) == 9234);
}

void updates() {
  hipGraph_t graph = newGraph();
  hipGraphNode_t first = add(graph, 1), second = add(graph, 2, first), failed;
  hipGraphExec_t executable = instantiate(graph);

  hipKernelNodeParams parameters;
  expect(hipGraphKernelNodeGetParams(second, &parameters));
  expect(*static_cast<int*>(parameters.kernelParams[1]) == 2);
  int eight = 8;
  parameters.kernelParams[1] = &eight;
  expect(hipGraphKernelNodeSetParams(second, &parameters));
  expect(run(executable) == 12 && run(graph) == 18);
  expect(hipGraphExecKernelNodeSetParams(executable, first, Append(5).get()));
  expect(run(executable) == 52);

  hipGraphExecUpdateResult result;
  expect(hipGraphExecUpdate(executable, chain({3, 4}), &failed, &result));
  expect(run(executable) == 34);
  expect(hipGraphExecUpdate(executable, chain({1, 2, 3}), &failed, &result), hipErrorGraphExecUpdateFailure);
  expect(result == hipGraphExecUpdateErrorTopologyChanged);
  hipGraph_t unlike = newGraph();
  hipGraphNode_t start = add(unlike, 6), empty;
  expect(hipGraphAddEmptyNode(&empty, unlike, &start, 1));
  expect(hipGraphExecUpdate(executable, unlike, &failed, &result), hipErrorGraphExecUpdateFailure);
  expect(result == hipGraphExecUpdateErrorNodeTypeChanged && failed == empty && run(executable) == 34);

  const AccessWindow none{number, 2, 0.5, 0, 0}, some{number, 2, 0.5, 0, 4};
  expect(setKernelAttribute(first, 1, &none));
  expect(setKernelAttribute(first, 1, &some), hipErrorInvalidValue);
  for (const int cooperative : {7, 0}) {
    int kept = -1;
    expect(setKernelAttribute(first, 2, &cooperative));
    expect(getKernelAttribute(first, 2, &kept));
    expect(kept == cooperative);
  }
  expect(setEnabled(executable, first, 0));
  expect(run(executable) == 4);
}

/// Holds a stream until it is opened.
struct Gate {
  explicit Gate(hipStream_t stream) {
    expect(launchHostFunction(stream, [](void* self) { static_cast<Gate*>(self)->opened.wait(); }, this));
  }
  void open() { opening.set_value(); }

  std::promise<void> opening;
  std::future<void> opened = opening.get_future();
};

void ordering() {
  hipEvent_t event;
  expect(hipEventCreate(&event));
  hipGraph_t recorder = newGraph(), waiter = newGraph();
  hipGraphNode_t first = add(recorder, 1), node;
  expect(hipGraphAddEventRecordNode(&node, recorder, &first, 1, event));
  expect(hipGraphAddEventWaitNode(&node, waiter, nullptr, 0, event));
  add(waiter, 2, node);

  int* elsewhere = shared<int>();
  *number = 0;
  Gate gate(stream);
  hipGraphExec_t recording = instantiate(recorder);
  expect(hipGraphLaunch(recording, stream));
  expect(hipGraphLaunch(instantiate(waiter), other));
  // A later launch waits for an earlier one in another stream, and a queued launch outlasts changes to its graph.
  hipStream_t third;
  expect(hipStreamCreate(&third));
  expect(hipGraphExecKernelNodeSetParams(recording, first, Append(0, elsewhere).get()));
  expect(hipGraphLaunch(recording, third));
  expect(hipGraphExecDestroy(recording));
  expect(hipStreamQuery(other), hipErrorNotReady);
  expect(hipStreamQuery(third), hipErrorNotReady);
  gate.open();
  expect(hipDeviceSynchronize());
  expect(*number == 12);
}

void resources() {
  constexpr int used = 0, mostUsed = 1;
  const auto figure = [](int attribute) {
    size_t bytes;
    expect(graphMemoryAttribute(0, attribute, &bytes));
    return bytes;
  };
  hipGraph_t graph = newGraph(), freeing = newGraph(), clone;
  hipGraphNode_t node;
  AllocationParameters allocation{.size = 4096};
  expect(addAllocationNode(&node, graph, nullptr, 0, &allocation));
  add(graph, {6, allocation.address}, node);
  expect(hipGraphClone(&clone, graph), hipErrorNotSupported);
  expect(figure(used) == 0);
  run(graph);
  expect(figure(used) == 4096);
  expect(hipMemcpy(number, allocation.address, 4, hipMemcpyDefault));
  expect(hipDeviceSynchronize());
  expect(*number == 6);
  expect(addFreeNode(&node, freeing, nullptr, 0, number), hipErrorInvalidValue);
  expect(addFreeNode(&node, freeing, nullptr, 0, allocation.address));
  run(freeing);
  expect(figure(used) == 0 && figure(mostUsed) == 4096);

  // The graph, its executable form and a queued launch each keep an object alive.
  static std::atomic<int> destroyed;
  void* object;
  graph = chain({1});
  expect(createUserObject(&object, nullptr, [](void*) { ++destroyed; }, 1, 1));
  expect(retainUserObject(graph, object, 1, 1));
  hipGraphExec_t executable = instantiate(graph);
  expect(hipGraphDestroy(graph));
  Gate gate(stream);
  expect(hipGraphLaunch(executable, stream));
  expect(hipGraphExecDestroy(executable));
  expect(destroyed == 0);
  gate.open();
  expect(hipStreamSynchronize(stream));
  expect(destroyed == 1);
}

void follow(hipStream_t waiter, hipStream_t leader) {
  hipEvent_t event;
  expect(hipEventCreate(&event));
  expect(hipEventRecord(event, leader));
  expect(hipStreamWaitEvent(waiter, event, 0));
}

hipStreamCaptureStatus statusOf(hipStream_t stream) {
  hipStreamCaptureStatus status;
  expect(hipStreamIsCapturing(stream, &status));
  return status;
}

void capture() {
  hipGraph_t graph;
  int* scratch;
  *number = 0;
  expect(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(number, 1);
  follow(other, stream);
  expect(statusOf(other) == hipStreamCaptureStatusActive);
  expect(hipMallocAsync(reinterpret_cast<void**>(&scratch), 4, other));
  expect(hipMemcpyAsync(scratch, number, 4, hipMemcpyDefault, other));
  append<<<1, 1, 0, other>>>(scratch, 2);
  follow(stream, other);
  expect(hipMemcpyAsync(number, scratch, 4, hipMemcpyDefault, stream));
  expect(hipFreeAsync(scratch, stream));
  expect(hipStreamEndCapture(other, &graph), hipErrorStreamCaptureUnmatched);
  expect(hipStreamEndCapture(stream, &graph));
  expect(*number == 0 && statusOf(other) == hipStreamCaptureStatusNone && edgesOf(graph) == 6);
  hipGraphExec_t executable = instantiate(graph);
  expect(run(executable) == 12 && run(executable) == 12);

  expect(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  follow(other, stream);
  append<<<1, 1, 0, other>>>(number, 1);
  expect(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureUnjoined);
  expect(graph == nullptr && statusOf(other) == hipStreamCaptureStatusNone);
  expect(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal), hipErrorStreamCaptureUnsupported);
}

void captureModes() {
  const auto allocate = [] {
    void* memory;
    return hipMalloc(&memory, 1);
  };
  const auto elsewhere = [&] {
    hipError_t status;
    std::thread([&] { status = allocate(); }).join();
    return status;
  };
  const auto relaxed = [&] {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    expect(exchangeCaptureMode(&mode));
    const hipError_t status = allocate();
    expect(exchangeCaptureMode(&mode));
    return status;
  };
  const auto during = [](hipStreamCaptureMode mode, auto action, hipError_t expected, int line = __builtin_LINE()) {
    hipGraph_t graph;
    expect(hipStreamBeginCapture(stream, mode));
    expect(action(), expected, __FILE__, line);
    expect(hipStreamEndCapture(stream, &graph), expected == hipSuccess ? hipSuccess : hipErrorStreamCaptureInvalidated,
           __FILE__, line);
  };
  during(hipStreamCaptureModeGlobal, allocate, hipErrorStreamCaptureUnsupported);
  during(hipStreamCaptureModeGlobal, elsewhere, hipErrorStreamCaptureUnsupported);
  during(hipStreamCaptureModeGlobal, relaxed, hipSuccess);
  during(hipStreamCaptureModeThreadLocal, allocate, hipErrorStreamCaptureUnsupported);
  during(hipStreamCaptureModeThreadLocal, elsewhere, hipSuccess);
  during(hipStreamCaptureModeRelaxed, allocate, hipSuccess);
  during(hipStreamCaptureModeRelaxed, [] { return hipStreamSynchronize(stream); }, hipErrorStreamCaptureUnsupported);
  during(hipStreamCaptureModeRelaxed, [] { return hipMemset(number, 0, 4); }, hipErrorStreamCaptureImplicit);
}

void devices() {
  hipEvent_t event;
  int *here, *there;
  expect(hipSetDevice(1));
  expect(hipEventCreate(&event));
  expect(hipMalloc(&there, 4));
  expect(hipSetDevice(0));
  expect(hipMalloc(&here, 4));

  hipGraph_t graph = newGraph();
  hipGraphNode_t first = add(graph, 3), node;
  expect(hipGraphAddEventRecordNode(&node, graph, &first, 1, event));
  hipMemsetParams fill{here, 4, 1, 0, 7, 1};
  expect(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  hipGraphExec_t executable = instantiate(graph);
  fill.dst = there;
  expect(hipGraphExecMemsetNodeSetParams(executable, node, &fill), hipErrorInvalidValue);

  Gate gate(stream);
  expect(hipGraphLaunch(executable, stream));
  expect(hipEventQuery(event), hipErrorNotReady);
  gate.open();
  expect(hipEventSynchronize(event));
  expect(*number == 3);
  expect(hipGraphInstantiateWithFlags(&executable, graph, 9), hipErrorInvalidValue);
}

int main(int, char** arguments) {
  number = shared<int>();
  expect(hipStreamCreate(&stream));
  expect(hipStreamCreate(&other));
  const std::map<std::string, void (*)()> cases{
      {"edges", edges},         {"devices", devices}, {"transfers", transfers},
      {"copies", copies},       {"updates", updates}, {"ordering", ordering},
      {"resources", resources}, {"capture", capture}, {"captureModes", captureModes}};
  cases.at(arguments[1])();
}
