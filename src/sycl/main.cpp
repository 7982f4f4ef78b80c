// All that libur_adapter_hip.so.0 exports.
#include "sycl/tables.h"

namespace drywave::sycl {

#pragma GCC visibility push(default)
extern "C" {

Result urGetAdapterProcAddrTable(uint32_t version, Slot* table) { return fillTable("Adapter", version, table); }
Result urGetPlatformProcAddrTable(uint32_t version, Slot* table) { return fillTable("Platform", version, table); }
Result urGetContextProcAddrTable(uint32_t version, Slot* table) { return fillTable("Context", version, table); }
Result urGetEventProcAddrTable(uint32_t version, Slot* table) { return fillTable("Event", version, table); }
Result urGetProgramProcAddrTable(uint32_t version, Slot* table) { return fillTable("Program", version, table); }
Result urGetProgramExpProcAddrTable(uint32_t version, Slot* table) { return fillTable("ProgramExp", version, table); }
Result urGetKernelProcAddrTable(uint32_t version, Slot* table) { return fillTable("Kernel", version, table); }
Result urGetQueueProcAddrTable(uint32_t version, Slot* table) { return fillTable("Queue", version, table); }
Result urGetSamplerProcAddrTable(uint32_t version, Slot* table) { return fillTable("Sampler", version, table); }
Result urGetMemProcAddrTable(uint32_t version, Slot* table) { return fillTable("Mem", version, table); }
Result urGetPhysicalMemProcAddrTable(uint32_t version, Slot* table) { return fillTable("PhysicalMem", version, table); }
Result urGetEnqueueProcAddrTable(uint32_t version, Slot* table) { return fillTable("Enqueue", version, table); }
Result urGetEnqueueExpProcAddrTable(uint32_t version, Slot* table) { return fillTable("EnqueueExp", version, table); }
Result urGetUSMProcAddrTable(uint32_t version, Slot* table) { return fillTable("USM", version, table); }
Result urGetUSMExpProcAddrTable(uint32_t version, Slot* table) { return fillTable("USMExp", version, table); }
Result urGetBindlessImagesExpProcAddrTable(uint32_t version, Slot* table) {
  return fillTable("BindlessImagesExp", version, table);
}
Result urGetCommandBufferExpProcAddrTable(uint32_t version, Slot* table) {
  return fillTable("CommandBufferExp", version, table);
}
Result urGetMemoryExportExpProcAddrTable(uint32_t version, Slot* table) {
  return fillTable("MemoryExportExp", version, table);
}
Result urGetUsmP2PExpProcAddrTable(uint32_t version, Slot* table) { return fillTable("UsmP2PExp", version, table); }
Result urGetVirtualMemProcAddrTable(uint32_t version, Slot* table) { return fillTable("VirtualMem", version, table); }
Result urGetDeviceProcAddrTable(uint32_t version, Slot* table) { return fillTable("Device", version, table); }

/// Only older loaders ask for this one. They would crash if it were missing, so it is here to turn them away.
Result urGetGlobalProcAddrTable(uint32_t version, Slot* table) { return fillTable("Global", version, table); }

} // extern "C"
#pragma GCC visibility pop

} // namespace drywave::sycl
