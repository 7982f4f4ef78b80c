// What HIP has gained for graphs since 5.2, whose headers may be the only ones here. Each call is declared under a name
// of its own, so that this suits newer headers too.
#pragma once

#include <hip/hip_runtime.h>

struct AllocationParameters {
  int allocationType = 1, handleTypes = 0, locationType = 1, device = 0;
  char reserved[72] = {};
  const void* accessRules = nullptr;
  size_t accessRuleCount = 0, size = 0;
  int* address = nullptr;
};

struct AccessWindow {
  void* start;
  int onHit;
  float hitRatio;
  int onMiss;
  size_t bytes;
};

hipError_t setKernelAttribute(hipGraphNode_t, int which, const void*) asm("hipGraphKernelNodeSetAttribute");
hipError_t getKernelAttribute(hipGraphNode_t, int which, int*) asm("hipGraphKernelNodeGetAttribute");
hipError_t addAllocationNode(hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t,
                             AllocationParameters*) asm("hipGraphAddMemAllocNode");
hipError_t addFreeNode(hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t, void*) asm("hipGraphAddMemFreeNode");
hipError_t graphMemoryAttribute(int device, int attribute, size_t*) asm("hipDeviceGetGraphMemAttribute");
hipError_t setEnabled(hipGraphExec_t, hipGraphNode_t, unsigned) asm("hipGraphNodeSetEnabled");
hipError_t printDot(hipGraph_t, const char* path, unsigned flags) asm("hipGraphDebugDotPrint");
hipError_t createUserObject(void**, void* data, hipHostFn_t, unsigned count, unsigned flags) asm("hipUserObjectCreate");
hipError_t retainUserObject(hipGraph_t, void*, unsigned count, unsigned flags) asm("hipGraphRetainUserObject");
hipError_t launchHostFunction(hipStream_t, hipHostFn_t, void*) asm("hipLaunchHostFunc");
hipError_t exchangeCaptureMode(hipStreamCaptureMode*) asm("hipThreadExchangeStreamCaptureMode");
